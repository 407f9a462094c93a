"""Reading the help articles."""

from collections.abc import Mapping

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_intake.limits import MIB, check_size
from casewright_intake.text import decode
from casewright_support.tools.importer.folder import is_article

ARTICLE_BYTES_MAX = MIB


def read_articles(files: Mapping[str, bytes], encoding: str | None) -> dict[str, str]:
    """Each `knowledge/NAME.md` is a help article, cited as `knowledge://NAME@VERSION`.

    A change to its text raises the version.
    """
    articles: dict[str, str] = {}
    for path in sorted(filter(is_article, files)):
        name = path.partition("/")[2].rpartition(".")[0]
        if name in articles:
            raise BadInput(Problem(file=path, message="another article has this name. Keep one."))
        if len(name) > ID_LENGTH_MAX or not name.isprintable():
            message = f"an article's name has at most {ID_LENGTH_MAX} plain characters."
            raise BadInput(Problem(file=path, message=message))
        content = files[path]
        check_size(path, content, ARTICLE_BYTES_MAX)
        articles[name] = "\n".join(decode(path, content, encoding).splitlines()).strip()
    return {name: text for name, text in articles.items() if text}
