"""Installing the programs of the native stack."""

import pytest

from deploy.native import installation, missing, programs


def test_a_second_install_does_nothing(native, capfd):
    installation.install()

    assert capfd.readouterr().out == ""


def test_a_machine_without_micromamba_is_told_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "HOME", tmp_path)
    monkeypatch.setattr(programs, "CONDA", tmp_path / "conda")

    with pytest.raises(
        installation.InstallFailed, match=r"postgresql.*install micromamba"
    ) as error:
        installation.install()

    assert missing() == str(error.value)


@pytest.mark.parametrize(
    ("java", "maven", "recent"),
    [
        ("openjdk 25 2025-09-16", "3.10.0", True),
        ("openjdk 21.0.9 2025-10-21", "3.10.0", False),
        ("openjdk 25.0.3 2026-04-21", "3.9.16", False),
    ],
)
def test_the_machines_java_and_maven_serve_only_if_recent(
    java, maven, recent, monkeypatch, tmp_path
):
    for name, version in {"java": java, "mvn": maven}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "CONDA", tmp_path / "conda")

    assert ("openjdk=25" not in missing()) == recent
