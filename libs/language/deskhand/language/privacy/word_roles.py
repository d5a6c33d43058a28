"""Tells from its neighbours that an unknown English word is no name and no password.

A name or a password stands bare, as a subject or an object. A verb, a noun after "the" and the
label of a button do not.
"""

import re

from deskhand.language.privacy.public_terms import common_terms, term_key

_REACH = 50
_DETERMINER = "the|an?|any|your|its|their|each|every|our|my|both|some|no|another|these|those"
_OBJECT = re.compile(rf" (?:(?:{_DETERMINER}|it|them|this|that|all|everything|https?|www)\b|\d)")
_PARTICLE = re.compile(
    r" (?:with|in|into|on|off|up|down|out|over|for|to|through|and|or|until|once|twice"
    r"|again|\w{3,20}ly)\b"
)
_FINITE_VERB = re.compile(
    r"\b(?:will|would|can|could|should|is|are|was|were|has|have|had|does|did|said|says|took|sent"
    r"|left|here|(?<!the )\w{3,20}ed)\b|['’]ll"
)
_DERIVED = re.compile(r"[a-z]{3,}(?:ed|ing|ly|[ts]ions?|ments?|[ai]ble|ness|ous|ive|i[sz]es?|less)")
_IN_NOUN_PHRASE = re.compile(
    rf"\b(?:{_DETERMINER}) (?:(?!(?:is|was|be|to|with|using|as|of|at|in|for|and|or|then|word|phrase"
    r"|answer|name|one|usual|same|old|new|temporary|default|following)\b)[\w-]+ ){0,2}\Z",
    re.IGNORECASE,
)
_IN_PLACE_NAME = re.compile(r"\b(?:at|to|by|outside|behind) the (?:[\w-]+ ){1,2}\Z", re.IGNORECASE)
_BEFORE_VERB = re.compile(
    r"(?:\b(?:can|cannot|will|may|might|must|should|could|not|never|please|we|they"
    r"|often|usually|sometimes|rarely"
    r"|(?:if|when|once) you)|n['’]t) \Z",
    re.IGNORECASE,
)
_BEFORE_VALUE = re.compile(
    r"\b(?:use|using|try|with|enter|type|as|it|to) \Z|(?:\A|[,:;] )(?:\w+ )?\Z", re.IGNORECASE
)
_ABSTRACT_NOUN = re.compile(r"[A-Z][a-z]{3,}(?:[ts]ion|ment|ness)s?")
_PLURAL_VERB = re.compile(r" (?:are|have|do|don['’]t|take|need|come|work|last|wear|get|stay)\b")
_BEFORE_LABEL = re.compile(
    r"(?:\b(?i:choose|click|tap|select|open|press|enable|disable|(?:un)?tick|(?:re)?start|run|go to"
    r"|under|(?:turn|switch) o(?:n|ff))|[>→]|重启|打开|点击|选择|运行) ?((?:[A-Z][\w-]* ){1,3})\Z"
)
_AFTER_PRODUCT = re.compile(
    r"(?: [A-Z][a-z]+)? (?:app|application|button|tab|menu|driver|extension|add-on|plugin|mode"
    r"|setting|option|feature|utility|toolbar|panel)s?\b| ?[>→]"
)


def opens_sentence(word: re.Match[str], *, sensitive: bool) -> bool:
    """Return whether a capitalised word opens its sentence as a verb or a common noun.

    "Descale the kettle" does. "Priya in billing will call" has a later verb, and in a `sensitive`
    text "Sunflower for now" could give a password.
    """
    sentence = word.string
    if any(map(str.isalpha, _before(word))):
        return False
    is_plural = word[0].endswith("s") and _PLURAL_VERB.match(sentence, word.end())
    if is_plural or (_ABSTRACT_NOUN.fullmatch(word[0]) and not sensitive):
        return True
    clause = re.split(r"[,;]| (?:until|if|when|while|so) ", sentence[word.end() :][:200])[0]
    is_verb = _OBJECT.match(clause) or (not sensitive and _PARTICLE.match(clause))
    return bool(is_verb) and not _FINITE_VERB.search(clause)


def is_label(word: re.Match[str]) -> bool:
    """Return whether a capitalised word names a control or a product: "Restart Print Spooler"."""
    if re.search("['’]", word[0]):
        return False
    if run := _BEFORE_LABEL.search(_before(word)):
        return all(term_key(earlier) in common_terms() for earlier in run[1].split())
    is_introduced = re.search(r"(?:\b[Tt]he|[>→]) \Z", _before(word))
    return bool(is_introduced and _AFTER_PRODUCT.match(word.string, word.end()))


def is_prose(word: re.Match[str]) -> bool:
    """Return whether a lower-case word is a verb, is derived, or is part of a noun phrase."""
    before = _before(word)
    return bool(
        (_IN_NOUN_PHRASE.search(before) and not _IN_PLACE_NAME.search(before))
        or _BEFORE_VERB.search(before)
        or (_DERIVED.fullmatch(word[0]) and not _BEFORE_VALUE.search(before))
        or (before.endswith((" and ", " then ", " or ", ", ")) and _has_object(word))
    )


def _has_object(word: re.Match[str]) -> bool:
    return _OBJECT.match(word.string, word.end()) is not None


def _before(word: re.Match[str]) -> str:
    return word.string[max(0, word.start() - _REACH) : word.start()]
