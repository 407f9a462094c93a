"""Telling English from other languages, by script and by the commonest words."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = _words(
    "the i my you your is it to and of for on in not have has was can do does how what when where"
    " why this that with please be are will would an at from but get we our me no there"
)
_OTHERS = _words(
    "der das und ich nicht ist mein meine meinen wo ein eine bitte habe wurde wann wie sie noch"
    " für mit kann le les je pas est une mon ma où vous pour avec bonjour merci ai été que qui des"
    " du de la el los las mi una por para está dónde donde hola gracias puedo ha qué cómo del en"
    " il mio non che è sono dove ho della di meu minha não uma onde um foi olá het een ik niet mijn"
    " waar van jag inte och är min har ikke jeg og hvor nie się jest moje gdzie bir ve nerede"
)


def is_english(text: str) -> bool:
    """True in doubt, as of a few words that tell nothing."""
    letters = [each for each in text if each.isalpha()]
    if sum(not each.isascii() for each in letters) > 0.3 * len(letters):
        return False
    words = re.findall(r"[^\W\d_]+", text.casefold())
    foreign = sum(word in _OTHERS for word in words)
    return foreign < 2 or foreign <= sum(word in _ENGLISH for word in words)
