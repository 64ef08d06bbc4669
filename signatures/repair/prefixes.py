"""Strip what loggers, launchers and CI systems put in front of each line. Prefixes stack."""

import re

_LEVEL = r"(?:TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL)"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?: ?[AP]M)?(?:Z| ?[+-]\d\d:?\d\d| UTC)?"
_DATE = r"(?:\d{4}[-/.]\d\d[-/.]\d\d|\d\d[-/]\d\d(?:[-/]\d{2,4})?)"
_STAMP = rf"(?:{_DATE}[T _-])?{_CLOCK}"
_SOURCE = r"\[?[\w./<>-]{1,80}:\d+(?::[\w<>]+)?\]"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
# These print "name: " too, but there the name is part of the error.
_NOT_A_HOST = r"(?!cc1|collect2|python|pip|ld\b|ld64|m4|clang|gcc|x86_64|aarch64|i686|arm|mingw|\S*\.[a-z]{1,3}(?:\.\d+)*:)"

_PREFIXES = (
    rf"{_LEVEL} +{_STAMP}(?: {_SOURCE})?",  # vLLM
    rf"\[{_STAMP}(?: {_LEVEL})?\]:?(?: \[?{_LEVEL}\]?:?(?= ))?(?: {_SOURCE})?",
    rf"{_STAMP}(?::? [IWEF] {_SOURCE}|(?: [-|])? +\[?{_LEVEL}\]?(?: +[-|](?: [\w.:]+ +[-|])?|:| \S+ --)?|:)?(?= |$)",
    rf"\[?[IWEF]\d{{3,4}} (?:{_CLOCK} +)?(?:\d+ )?{_SOURCE}",  # glog
    rf"\[{_LEVEL} *\]:?(?: {_SOURCE})?",
    rf"{_MONTH} +\d\d? {_CLOCK} [\w.-]+ [\w.@/-]+(?:\[\d+\])?:",  # syslog
    rf"{_DATE} {_CLOCK} +\d+ +\d+ [VDIWEF] [\w.-]+ *:|[EWI]/[\w.]+ *(?:\( *\d+\))?:",  # logcat
    r"\[(?:[Rr]ank ?-?|default)\d+\]:?|\[\d+,\d+\]<std(?:out|err)>:",
    r"\((?:[\w.:=-]+ ){0,2}pid=\d+[^()]{0,60}\)",  # Ray, vLLM
    r"\[(?:stderr|stdout|pid \d+|\d{1,2}| *\d+(?:\.\d+)?s| *\d+\.\d{3,6})\]:?(?= |$)",
    r"#\d+ \d+\.\d+(?= |$)|\d+\.\d{2,3}(?= |$)",  # BuildKit
    r"\d{1,3}>(?!=)",  # MSBuild
    r"##\[(?:error|warning|debug)\]|:(?:info|debug|error):[a-z]+|remote:|cargo:warning=",
    r"(?:npm|gyp|node-pre-gyp) (?:ERR!|error)(?: stack)?",
    r"[A-Za-z][\w.-]{0,60} *\|(?= |$)",  # Compose
    rf"{_NOT_A_HOST}(?:[a-z][a-z.-]{{0,30}}\d[a-z\d.-]{{0,30}}|\d{{1,3}}(?:\.\d{{1,3}}){{3}}|\d{{1,3}}):(?= |$)",  # pdsh, srun
    r"E(?=  |$)",  # pytest
    r">(?!>>)|[|│┃]",
)
_PREFIX = re.compile(rf"(?:[ \t]*+(?:{'|'.join(_PREFIXES)})){{1,12}} ?")
# A quick test that spares most lines of prose the long pattern.
_PLAIN = re.compile(r"[ \t]*+(?:[A-Z]?[a-z]++ (?![|\d ]|ERR|error)|[-*`(]? ?[A-Za-z]{4,}+[(,.] )")
_BEFORE_FRAME = re.compile(r' File "[^"\n]{1,300}", line \d')


def split_prefix(line: str, learned: re.Pattern[str] | None) -> tuple[str, str]:
    end = 0
    if learned and (found := learned.match(line)):
        end = found.end()
    if not _PLAIN.match(line, end) and (found := _PREFIX.match(line, end)):
        end = found.end()
    rest = line[end:]
    return line[:end], rest.rstrip("│┃ ") if end else rest


def learn_prefix(text: str) -> re.Pattern[str] | None:
    """Find a prefix that no rule knows: whatever stands before two frames in a row, its numbers aside."""
    previous = ""
    for count, frame in enumerate(_BEFORE_FRAME.finditer(text)):
        if count > 40:
            break
        window = text[max(0, frame.start() - 200) : frame.start()]
        lead = window.rpartition("\n")[2].rstrip()
        unknown = len(lead) < 160 and 'File "' not in lead and split_prefix(lead + " ", None)[1].strip()
        pattern = r"\d++".join(map(re.escape, re.split(r"\d+", lead))) if unknown else ""
        if pattern and pattern == previous:
            return re.compile(pattern + " ?")
        previous = pattern
    return None
