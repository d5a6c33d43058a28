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
