import os
import struct
import zipfile

import openpyxl
import pytest
import xlwt

from lhm_tui.errors import InputError, LhmError, LimitError
from lhm_tui.files import limits
from lhm_tui.files.bundle import open_bundle
from lhm_tui.files.config import read_config
from lhm_tui.files.documents import parse_json
from lhm_tui.files.markup import parse_xml, parse_yaml
from lhm_tui.files.output import replacing, write_file
from lhm_tui.files.sheets import read_csv, read_table


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return path


def test_a_bomb_is_refused_by_name_before_it_is_read(lhm, tmp_path):
    zipped(tmp_path / "bomb.zip", {"a.json": b" " * (40 * limits.MIB)})
    assert "bomb.zip: 41,943,040 bytes when unpacked" in lhm("show", "bomb.zip", status=2).stderr


def test_an_entry_that_lies_about_its_size_is_not_inflated(tmp_path):
    path = zipped(tmp_path / "liar.zip", {"a.json": b" " * (40 * limits.MIB)})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 40 * limits.MIB), struct.pack("<I", 10)))
    with pytest.raises(InputError, match=r"a\.json: damaged"):
        open_bundle(path).read("a.json")


def test_too_many_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 2)
    with pytest.raises(LimitError, match="3 entries"):
        open_bundle(zipped(tmp_path / "many.zip", dict.fromkeys("abc", b"")))


@pytest.mark.parametrize("name", ["../up.json", "/etc/a.json", "a\\..\\..\\up.json"])
def test_no_entry_leaves_the_archive(tmp_path, name):
    with pytest.raises(InputError, match="outside the archive"):
        open_bundle(zipped(tmp_path / "a.zip", {name: b"{}"}))


def test_two_entries_of_one_name_must_agree(tmp_path):
    assert len(open_bundle(zipped(tmp_path / "a.zip", {"a/b": b"1", "a\\b": b"1"})).names) == 1
    with pytest.raises(InputError, match=r"two different files named .*a/b"):
        open_bundle(zipped(tmp_path / "a.zip", {"a/b": b"1", "./a/b": b"2"}))


@pytest.mark.parametrize("target", ["private", "private/file"])
def test_no_link_leaves_the_folder(tmp_path, target):
    (tmp_path / "export").mkdir()
    (tmp_path / "private").mkdir()
    (tmp_path / "private/file").write_text("x")
    os.symlink(tmp_path / target, tmp_path / "export" / "a")
    with pytest.raises(InputError, match="leads out of"):
        open_bundle(tmp_path / "export")


def test_what_other_programs_leave_behind_is_ignored(tmp_path):
    litter = ["__MACOSX/a/._b.json", "a/.DS_Store", "a/~$book.xlsx", "a/"]
    assert list(open_bundle(zipped(tmp_path / "a.zip", dict.fromkeys([*litter, "a\\b.json"], b""))).names) == [
        "a/b.json"
    ]


LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_yaml, LAUGHS, "YAML values"),
        (parse_yaml, "&a [*a]", "contains itself"),
        (parse_yaml, "[" * 500 + "]" * 500, "nested past"),
        (parse_yaml, "!!python/object/apply:os.getpid []", "not valid YAML"),
        (parse_yaml, f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}", "nested past"),
        (parse_yaml, f"[&a {'x' * 100_000}{', *a' * 2000}]", "YAML values"),
        (parse_yaml, "!!binary /w==", "not valid YAML"),
        (parse_yaml, "!!int x", "not valid YAML"),
        (parse_json, '{"a":' * 101 + "1" + "}" * 101, "nested past"),
        (parse_json, "[" * 5000 + "]" * 5000, "nested past"),
        (parse_json, "[" + "{}," * 10_000_000 + "1]", "20,000,001 JSON values"),
        (parse_yaml, "- a\n" * 1_000_001, "2,000,002 YAML values"),
        (parse_xml, "<a>" + "<b/>" * 2_000_000 + "</a>", "2,000,002 XML tags"),
        (parse_xml, '<!DOCTYPE a [<!ATTLIST a x CDATA "long">]><a/>', "never expanded"),
        (parse_xml, '<!DOCTYPE a SYSTEM "a.dtd"><a>&e;</a>', "never expanded"),
        (parse_json, '{"a": NaN}', "not valid JSON at line 1"),
        (read_csv, 'a,b\n1,"2\n3,4\n', "quote in row 2 is never closed"),
        (read_csv, "\n" * 10_000_001, "cells"),
        (parse_xml, '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', "never expanded"),
        (parse_xml, "<a>" * 5000 + "</a>" * 5000, "nested past"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else None,
)
def test_markup_runs_and_expands_nothing(parse, text, message):
    with pytest.raises(InputError, match=f"^file: .*{message}"):
        parse(text.encode(), "file")


def test_nesting_at_the_limit_is_read():
    assert parse_json("[" * 100 + '"x"' + "]" * 100, "file")


def test_xml_loses_its_namespaces():
    root = parse_xml(b'<!DOCTYPE a><w:a xmlns:w="u" xmlns="v" w:x="1" y="2"><b>&lt;<![CDATA[&]]></b></w:a>', "file")
    assert (root.tag, root.attrib, root.findtext("b")) == ("a", {"y": "2"}, "<&")


def test_a_number_too_long_for_a_package_keeps_its_digits():
    assert parse_json(f'{{"a": [{10**30 + 1}, 7, 1e999]}}', "file") == {"a": [str(10**30 + 1), 7, "inf"]}


@pytest.mark.parametrize("code", ['"select a,b,c,d,e,f\nfrom t, u, v"', "select a,b,c,d,e,f"])
def test_commas_in_code_are_not_taken_for_the_separator(code):
    rows = read_csv(f"Nodes, all of them\nnode;type;code\na;SQL;{code}\n".encode(), "file")
    assert rows[1:] == [["node", "type", "code"], ["a", "SQL", code.strip('"')]]


def owners_workbook(path, **cells):
    book = openpyxl.Workbook()
    for place, value in ({"A1": "source", "B1": "target", "A2": "admin"} | cells).items():
        book.active[place] = value
    book.save(path)
    return path


def owners(path):
    return [cells["target"] for _, cells in read_table(path, {"source": (), "target": ()}, ["source", "target"])]


def test_a_far_cell_is_refused_whatever_the_library_makes_of_it(tmp_path):
    with pytest.raises(LimitError, match=r"far\.xlsx: .*stray cells"):
        owners(owners_workbook(tmp_path / "far.xlsx", CA1048576="x"))
    with pytest.raises(LimitError, match=r"far\.xlsx: .*stray cells"):
        owners(owners_workbook(tmp_path / "far.xlsx", XFD1048576="x"))
    book = xlwt.Workbook()
    sheet = book.add_sheet("s")
    sheet.write(65_535, 255, "x")
    book.save(tmp_path / "far.xls")
    with pytest.raises(LimitError, match=r"far\.xls: sheet s reaches row 65,536 and column 256"):
        owners(tmp_path / "far.xls")


@pytest.mark.parametrize(
    ("value", "cause"),
    [(123456789012345678, "rounded"), (1234567890123450, "rounded"), ("1.23457E+17", "rounded"), ("#N/A", "formula")],
)
def test_what_a_spreadsheet_has_spoilt_is_not_taken_for_the_value(tmp_path, value, cause):
    with pytest.raises(InputError, match=f"line 2: the target is .*{cause}"):
        owners(owners_workbook(tmp_path / "o.xlsx", B2=value))


@pytest.mark.parametrize("value", [123456789012340, 1234567890123451, "123456789012345670"])
def test_a_long_number_that_is_whole_is_read(tmp_path, value):
    assert owners(owners_workbook(tmp_path / "o.xlsx", B2=value)) == [str(value)]


def test_yaml_keys_are_text():
    assert parse_yaml(b"{1: a, true: b, <<: {2: c}}", "file") == {"1": "a", "true": "b", "2": "c"}


def test_yaml_keeps_ids_and_times_as_text():
    assert parse_yaml(b"[010002, 1.10, 02:30, no, 7, true]", "file") == ["010002", "1.10", "02:30", "no", 7, True]


def test_a_broken_config_names_its_line_and_no_value(tmp_path):
    (tmp_path / "c.json").write_bytes(b'\xef\xbb\xbf{\r\n// comment\r\n"sk": "TopSecret"\r\n"ak": 1}')
    with pytest.raises(InputError, match="line 4") as raised:
        read_config(tmp_path / "c.json")
    assert "TopSecret" not in str(raised.value)


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(LhmError, match="device or a pipe"):
        write_file(tmp_path / "pipe", b"x")
    assert (tmp_path / "pipe").is_fifo()


def test_a_full_disk_leaves_the_old_file(tmp_path):
    target = tmp_path / "p.zip"
    target.write_text("old")
    with pytest.raises(LhmError, match="No space left"), replacing(target) as draft:
        draft.write_text("half")
        with open("/dev/full", "wb", buffering=0) as full:
            full.write(b"x")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("p.zip", "old")]


@pytest.mark.parametrize("value", ["203847561029.0", "203,847,561,029", "1.203.847.561.029"])
def test_an_id_written_as_an_amount_is_not_taken_for_the_id(tmp_path, value):
    (tmp_path / "o.csv").write_text(f'source,target\nadmin,"{value}"\n')
    with pytest.raises(InputError, match=r"line 2: the target is .*digits alone"):
        owners(tmp_path / "o.csv")
