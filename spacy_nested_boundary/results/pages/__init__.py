"""What the HTML pages share: a frame, a style, and a pager over passages."""

from typing import TYPE_CHECKING, Any

from ..diagram import STYLE

if TYPE_CHECKING:
    from jinja2 import Template


def page_template(package: str, name: str, **filters: Any) -> "Template":
    """A template of `package`, which escapes what it is given and can use the files here."""
    from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(filters)
    return environment.get_template(name, globals={"diagram_style": STYLE})
