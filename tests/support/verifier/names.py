"""When two X.509 names stand for one identity."""

from collections import Counter, defaultdict

from support.verifier.strict import Refused, require

UTF8, NUMERIC, PRINTABLE, T61, IA5, BMP = 12, 18, 19, 20, 22, 30
CODECS = {UTF8: "utf-8", T61: "latin-1", BMP: "utf-16-be"}
CODECS |= dict.fromkeys((NUMERIC, PRINTABLE, IA5), "ascii")
UNORDERED = {bytes([0x55, 4, last]) for last in (6, 7, 8, 9, 10, 11, 17)}


def elements(data):
    """Each tag and its content."""
    while data:
        require(len(data) >= 2 and data[1] != 0x80, "not DER")
        start = 2 + (data[1] - 0x80 if data[1] > 0x80 else 0)
        end = start + (int.from_bytes(data[2:start], "big") if start > 2 else data[1])
        require(end <= len(data), "cut short")
        yield data[0], data[start:end]
        data = data[end:]


def _contents(data, tag):
    found = list(elements(data))
    require(all(each == tag for each, _ in found), "another tag")
    return [content for _, content in found]


def _value(tag, content):
    try:
        text = content.decode(CODECS[tag]) if content else ""
    except (KeyError, UnicodeDecodeError):
        return tag, content
    return text if tag != BMP or 2 * len(text) == len(content) else (tag, content)


def _meaning(name):
    (sets,) = _contents(name, 0x30)
    pairs = [pair for each in _contents(sets, 0x31) for pair in _contents(each, 0x30)]
    require(len(pairs) <= 32, "too many attributes")
    values = defaultdict(list)
    for (tag, kind), value in map(elements, pairs):
        require(tag == 6, "no type")
        values[kind].append(_value(*value))
    return {kind: Counter(each) if kind in UNORDERED else each for kind, each in values.items()}


def same_name(one, other):
    try:
        return one == other or _meaning(one) == _meaning(other)
    except (Refused, ValueError):
        return False


def has_names(enrolment, subject, issuer):
    return same_name(enrolment.subject, subject) and same_name(enrolment.issuer, issuer)
