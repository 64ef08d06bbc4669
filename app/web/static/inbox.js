// Gives the inbox its keys, and follows its links and forms without loading the page anew.
// It shares `all`, `remembered` and `goPressedAt` with dashboard.js.
"use strict";

const inbox = () => document.getElementById("inbox");
const shownNumber = () => inbox().querySelector("[data-number]")?.dataset.number;
// What was typed and not sent, so that a look at another issue loses nothing.
const unsent = new Map();
let loading = null;
let changing = false;
// When a key was last typed for a box that did not open. Until the typing pauses, letters are no shortcuts.
let strayKeyAt = 0;

function announce(text) {
  document.getElementById("announcer").textContent = text;
}

function refuse(text) {
  document.getElementById("refusal").textContent = text;
}

function prepare() {
  all("[data-with-script]").forEach((part) => (part.hidden = false));
  for (const box of inbox().querySelectorAll("textarea")) {
    const text = unsent.get(`${shownNumber()} ${box.id}`);
    if (text === undefined) continue;
    box.value = text;
    // The draft's preview shows it unedited, so its box must show instead.
    if (box.closest(".draft")) box.closest("details").open = box.closest(".draft").open = true;
  }
  const list = inbox().querySelector(".inbox-list");
  const row = list?.querySelector("[aria-current]");
  if (row) list.scrollTop = row.offsetTop - list.clientHeight / 3;
}

function swapIn(page) {
  inbox().replaceWith(page.getElementById("inbox"));
  document.title = page.title;
  prepare();
  scrollTo(0, Math.min(scrollY, inbox().offsetTop));
  document.getElementById("issue-title").focus({ preventScroll: true });
  announce(document.getElementById("outcome")?.textContent ?? "");
}

// True if the page was shown. Otherwise the page stays as it is, with what was typed, and says why.
async function visit(address, options = {}, remember = "pushState") {
  loading?.abort();
  const mine = (loading = new AbortController());
  inbox().ariaBusy = "true";
  refuse("");
  try {
    const reply = await fetch(address, { ...options, headers: { Accept: "text/html" }, signal: mine.signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (reply.ok && page.getElementById("inbox")) {
      swapIn(page);
      const shown = new URL(reply.url);
      shown.searchParams.delete("did");
      history[remember](null, "", shown);
      return true;
    }
    const why = page.querySelector("#refusal, main p")?.textContent;
    refuse(reply.ok ? "You are signed out. Sign in again in another tab, then try once more." : why || `The server answered ${reply.status}.`);
  } catch {
    if (!mine.signal.aborted) refuse("The server did not answer. Reload the page to see whether it was done.");
  } finally {
    if (loading === mine) [loading, inbox().ariaBusy] = [null, null];
  }
  return false;
}

async function send(form, button) {
  const sent = [...form.querySelectorAll("textarea")].map((box) => `${shownNumber()} ${box.id}`);
  // Ctrl+Enter names no button, and means the form's first.
  const body = new URLSearchParams(new FormData(form, button ?? form.querySelector("button")));
  changing = true;
  if (await visit(form.action, { method: "POST", body }, "replaceState")) sent.forEach((key) => unsent.delete(key));
  changing = false;
}

function openPanel(details) {
  all(".panel[open]").forEach((other) => (other.open = false));
  details.open = true;
  details.closest(".draft")?.setAttribute("open", "");
  // What was edited is in a box, and the box then comes first.
  [...details.querySelectorAll("[data-first]")].find((one) => !one.closest("details:not([open])"))?.focus();
}

// Held down, j and k run ahead of the server, and only the last issue is waited for.
function moveInList(step) {
  const rows = all(".inbox-list li a");
  const current = rows.findIndex((row) => row.ariaCurrent);
  const next = current < 0 ? null : rows[current + step];
  if (!next) return false;
  [rows[current].ariaCurrent, next.ariaCurrent] = [null, "true"];
  visit(next.href, {}, "replaceState");
  return true;
}

function filterLabels(box) {
  const wanted = box.value.trim().toLowerCase();
  const choices = [...box.form.querySelectorAll(".choices input")];
  const matching = choices.filter((choice) => choice.value.toLowerCase().includes(wanted));
  const starting = matching.filter((choice) => choice.value.toLowerCase().startsWith(wanted));
  const exact = starting.find((choice) => choice.value.length === wanted.length);
  const first = wanted ? (exact ?? starting[0] ?? matching[0]) : undefined;
  for (const choice of choices) {
    choice.parentElement.hidden = !matching.includes(choice);
    choice.parentElement.classList.toggle("first", choice === first);
  }
  return first;
}

function tickLabel(box) {
  const first = filterLabels(box);
  if (!first) return announce("No label matches.");
  first.checked = !first.checked;
  announce(`${first.value} is ${first.checked ? "ticked" : "unticked"}.`);
  box.value = "";
  filterLabels(box);
}

function pressKey(event) {
  const name = event.shiftKey && /^[A-Z]$/.test(event.key) ? `Shift+${event.key}` : event.key;
  const target = [...inbox().querySelectorAll("[aria-keyshortcuts]")].find((one) => one.ariaKeyShortcuts === name);
  if (Date.now() - strayKeyAt < 1000 || (loading && target?.matches("summary"))) {
    strayKeyAt = Date.now();
    refuse("The issue was still loading, so those keys did nothing. Wait a second, then type them again.");
    return true;
  }
  if (changing) return true;
  if ("jk".includes(event.key) && moveInList(event.key === "j" ? 1 : -1)) return true;
  // A key acts only on an issue that the reader has before their eyes.
  if (!target || loading || event.repeat) return Boolean(target);
  if (target.matches("summary")) openPanel(target.parentElement);
  else target.click();
  return true;
}

function onKey(event) {
  const { target } = event;
  const panel = document.querySelector(".panel[open]");
  if (document.querySelector("dialog[open]") || event.isComposing) return false;
  if (event.key === "Escape" && panel) {
    panel.open = false;
    panel.querySelector("summary").focus();
    return true;
  }
  if (event.key === "Enter" && target.matches("[data-filter]") && target.value.trim()) {
    tickLabel(target);
    return true;
  }
  const isTyping = target.closest("input, textarea") || panel?.querySelector("form").contains(target);
  const isGoing = event.timeStamp - goPressedAt < 1500;
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey) && event.key.length === 1;
  // From one prepared text's Send button, a digit goes straight to another's.
  const switches = target.matches("button") && /^\d$/.test(event.key);
  return isPlain && (!isTyping || switches) && !isGoing && remembered.get("shortcuts") !== "off" && pressKey(event);
}

// These listen on the way down, so that they come before the rest of the dashboard's.
addEventListener("keydown", (event) => {
  if (!onKey(event)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

addEventListener("submit", (event) => {
  const form = event.target;
  if (!inbox().contains(form) || !/\/(inbox|instructions)\//.test(form.action)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!loading) send(form, event.submitter);
}, true);

document.addEventListener("click", (event) => {
  const link = event.target.closest("#inbox a");
  const summary = event.target.closest(".panel > summary");
  if (summary && !summary.parentElement.open) {
    event.preventDefault();
    openPanel(summary.parentElement);
  } else if (!event.target.closest(".panel")) all(".panel[open]").forEach((panel) => (panel.open = false));
  const isOurs = link?.origin === location.origin && /^\/repos\/[^/]+\/[^/]+\/inbox(\/\d+)?$/.test(link.pathname);
  if (!isOurs || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!changing) visit(link.href);
});

document.addEventListener("input", ({ target }) => {
  if (target.matches("#inbox textarea")) unsent.set(`${shownNumber()} ${target.id}`, target.value);
  if (target.matches("[data-filter]")) filterLabels(target);
  if (target.matches("[data-chooses]")) target.form.elements.verb.value = target.dataset.chooses;
});

addEventListener("popstate", () => visit(location.href, {}, "replaceState"));
prepare();
