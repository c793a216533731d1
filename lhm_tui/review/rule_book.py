"""Where the converter's rules are kept while a package is reviewed."""

from pathlib import Path

import orjson

from lhm_tui.convert.rules import Rules, save_entry
from lhm_tui.errors import RefusedError
from lhm_tui.files.output import write_file
from lhm_tui.model import Stage
from lhm_tui.review.edits import RULE, rule_edit, rule_entry
from lhm_tui.review.session import Review


class RuleBook:
    """A converted package holds its own rules. Before that, and for the vendor's converter, the config file does."""

    def __init__(self, review: Review, config: Path | None) -> None:
        self._review, self._config = review, config

    @property
    def is_in_file(self) -> bool:
        review = self._review
        return review.is_vendors or bool(self._config and review.live.stage is Stage.READ)

    def _edited(self) -> dict[tuple[str, str], str | None]:
        changes = self._review.record.of("").values()
        return {rule_entry(each.field): each.after for each in changes if each.field.startswith(RULE)}

    def rules(self) -> Rules:
        if not (self.is_in_file and self._config and self._config.exists()):
            return Rules.from_document(self._review.rules or {})
        rules = Rules.load(self._config)
        for (section, key), value in self._edited().items():
            rules = rules.with_entry(section, key, value)
        return rules

    def put(self, section: str, key: str, value: str | None) -> None:
        self._review.refuse_if_read_only()
        if self.is_in_file:
            if not self._config:
                raise RefusedError("A vendor's package cannot hold rules. Name a converter config first.")
            save_entry(self._config, section, key, value)
        if not self.is_in_file or (section, key) in self._edited():
            self._review.edit(f"Set {section} {key}", [rule_edit(section, key, value)])

    def save(self, path: Path) -> int:
        """Puts the edited rules into a config, or all rules into a new one. Returns how many were edited."""
        edited = self._edited()
        if not path.exists():
            write_file(
                path, orjson.dumps(self.rules().document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
            )
        else:
            for (section, key), value in edited.items():
                save_entry(path, section, key, value)
        return len(edited)
