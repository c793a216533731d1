"""Configs that name a real endpoint are only ever parsed here."""

import json

import openpyxl
import pytest
import xlwt

from lhm_tui.dataworks.credentials import find_credentials
from lhm_tui.dataworks.sandbox import behaviour
from lhm_tui.dataworks.sandbox.service import sandbox_ledger
from lhm_tui.dataworks.target import load_target
from lhm_tui.dataworks.type_table import read_type_ids
from lhm_tui.errors import InputError
from tests.support import ROOT


@pytest.fixture
def target(tmp_path):
    def load(conf=None, **properties):
        properties = {"endpoint": "dataworks.cn-hangzhou.aliyuncs.com", "project_id": 7} | properties
        path = tmp_path / "writer.json"
        path.write_text(json.dumps({"schedule_datasource": {"properties": properties}, "conf": conf}))
        return load_target(path)

    return load


@pytest.mark.parametrize("guide", ["lhm-dataarts-to-dataworks.txt", "lhm-dataworks-spec-import.txt"])
def test_the_vendors_config_loads_as_printed(shared, tmp_path, guide):
    text = (shared / "guides" / guide).read_text()
    start = text.rindex("{", 0, text.rindex('"schedule_datasource"', 0, text.index('"project_id"')))
    (tmp_path / "writer.json").write_text(
        text[start : text.index("\n}\n", text.index('"qps.limit"')) + 2].rstrip("}\n ") + "\n}}"
    )
    target = load_target(tmp_path / "writer.json")
    assert (target.url, target.qps, target.credentials) == ("https://dataworks.cn-hangzhou.aliyuncs.com", 5, None)


def test_the_shipped_configs_load():
    assert not load_target(ROOT / "conf" / "writer.json").is_sandbox
    sandbox = load_target(ROOT / "conf" / "writer-sandbox.json")
    assert (sandbox.label, sandbox.key) == ("sandbox", sandbox_ledger().key)
    assert sandbox.credentials.secret.get_secret_value() == behaviour.SECRET


@pytest.mark.parametrize(
    "endpoint", [" DataWorks.cn-hangzhou.aliyuncs.com ", "https://dataworks-vpc.cn-hangzhou.aliyuncs.com:443/"]
)
def test_each_spelling_of_a_region_shares_one_ledger(target, endpoint):
    assert target(endpoint=endpoint).key == target().key


@pytest.mark.parametrize(
    "endpoint", ["http://example.com", "http://127.0.0.1.example.com", "http://127.0.0.1@example.com"]
)
def test_plain_http_is_for_loopback_only(target, endpoint):
    with pytest.raises(InputError, match=r"loopback only|must be a host name"):
        target(endpoint=endpoint)


def test_bad_settings_are_named_and_secrets_are_not(target):
    with pytest.raises(InputError, match=r"qps\.limit") as raised:
        target({"qps.limit": 0}, ak="id", sk=["hunter2"])
    assert "hunter2" not in str(raised.value)
    loaded = target({"qps.limit": "20", "qps_limit": 3}, ak="id", sk="hunter2")
    assert loaded.qps == 20
    assert "qps_limit" in loaded.notes[0]
    assert "hunter2" not in repr(loaded)


def test_a_setting_in_the_wrong_place_is_named(target, tmp_path):
    assert "projectname is not known in properties" in target(projectName="dw").notes[0]
    path = tmp_path / "writer.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"call.budget": 100}))
    assert "call.budget is not known in the top level" in load_target(path).notes[1]


def test_a_type_that_only_the_package_knows_takes_its_id_from_the_table(tmp_path):
    (tmp_path / "types").write_text("type,type id\nnew_engine_sql,7\nUNUSED,8\n")
    assert read_type_ids(tmp_path / "types", {"NEW_ENGINE_SQL"}) == {"NEW_ENGINE_SQL": 7}


def test_the_key_comes_from_config_then_environment_then_profile(target, tmp_path, monkeypatch):
    profiles = [
        {"name": "sts", "mode": "StsToken", "access_key_id": "file", "access_key_secret": "s", "sts_token": "t"},
        {"name": "role", "mode": "RamRoleArn", "access_key_id": "before", "access_key_secret": "s"},
    ]
    (tmp_path / ".aliyun").mkdir()
    (tmp_path / ".aliyun" / "config.json").write_text(json.dumps({"current": "sts", "profiles": profiles}))
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(InputError, match="no access key"):
        find_credentials(None)
    monkeypatch.delenv("ALIBABA_CLOUD_CLI_PROFILE_DISABLED")
    assert find_credentials(None).token.get_secret_value() == "t"
    monkeypatch.setenv("ALIBABA_CLOUD_PROFILE", "role")
    with pytest.raises(InputError, match="RamRoleArn"):
        find_credentials(None)
    monkeypatch.setenv("ALIBABA_CLOUD_ACCESS_KEY_ID", "environment")
    monkeypatch.setenv("ALIBABA_CLOUD_ACCESS_KEY_SECRET", "s")
    assert find_credentials(target(ak="****", sk="****").credentials).key_id == "environment"
    assert find_credentials(target(ak="config", sk="s").credentials).key_id == "config"


def test_the_type_table_is_read_as_xls_xlsx_and_csv(tmp_path):
    rows = [["Hangzhou"], ["No.", "Name", "Type ID"], [1, "mysql", 1000039], [], [2, "PYODPS", 221]]
    old, new = xlwt.Workbook(), openpyxl.Workbook()
    sheet = old.add_sheet("types")
    for number, row in enumerate(rows):
        new.active.append(row)
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    old.save(tmp_path / "types.xls")
    new.save(tmp_path / "types.xlsx")
    (tmp_path / "types.csv").write_text("\ufeff1.000.039;MYSQL\r\n221;PY_ODPS\r\n")
    for name in ("types.xls", "types.xlsx", "types.csv"):
        assert read_type_ids(tmp_path / name) == {"MYSQL": 1000039, "PY_ODPS": 221}
    (tmp_path / "types.csv").write_text("1,MYSQL,1000039\n")
    with pytest.raises(InputError, match="line 1: MYSQL needs one number"):
        read_type_ids(tmp_path / "types.csv")
