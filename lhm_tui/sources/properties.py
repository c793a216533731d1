"""Java properties files, as Azkaban and Oozie read them."""

import javaproperties

from lhm_tui.errors import InputError
from lhm_tui.files import limits
from lhm_tui.files.bundle import Bundle


def read_properties(bundle: Bundle, name: str) -> dict[str, str]:
    """Values lose the spaces at their end, which nobody means and which Java would keep."""
    text = bundle.text(name)
    limits.refuse_past(limits.MAX_MARKUP_VALUES, max(map(text.count, "\r\n")), "lines", bundle.where(name))
    try:
        values = javaproperties.loads(text)
        return {key: value.strip().encode().decode() for key, value in values.items()}
    except ValueError as error:
        raise InputError(f"{bundle.where(name)}: not a valid properties file: it has a bad \\u escape") from error
