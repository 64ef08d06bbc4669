"""Quoted text can mention no one, link nothing and break no Markdown."""

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.triage.markdown import code_block, code_span

PIECES = [
    "`",
    "```",
    "~~~",
    "\n",
    "\r",
    "\u2028",
    " ",
    "\\",
    "@all",
    "#12",
    "[a](http://x)",
    "<!--",
    "<b>",
    "*",
    "|",
    "a",
]
hostile = st.one_of(st.lists(st.sampled_from(PIECES)).map("".join), st.text())


@given(hostile)
def test_a_span_is_one_piece_of_code_whatever_it_holds(text):
    [_, inline, _] = MarkdownIt().parse(f"before {code_span(text)} after")
    assert [child.type for child in inline.children] == ["text", "code_inline", "text"]
    assert [inline.children[0].content, inline.children[2].content] == ["before ", " after"]


@given(hostile)
def test_a_block_is_one_fence_whatever_it_holds(text):
    tokens = MarkdownIt().parse(f"{code_block(text)}\n\nafter")
    assert [token.type for token in tokens] == ["fence", "paragraph_open", "inline", "paragraph_close"]
    assert tokens[2].content == "after"


def test_long_text_is_cut_and_hidden_characters_go():
    assert code_span("x" * 300) == f"`{'x' * 119}…`"
    assert code_span("a\u202eb\x1b") == "`ab`"
    assert code_block("line\n" * 50).count("\n") == 13
