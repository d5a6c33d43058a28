import pytest

from deskhand.language.privacy.placeholders import PlaceholderKind, has_placeholder


@pytest.mark.parametrize("language", ["en", "zh", "de"])
def test_every_placeholder_is_found_even_if_half_deleted(language):
    for blank in PlaceholderKind:
        assert has_placeholder(f"Use {blank.placeholder(language)}.")
        assert has_placeholder(f"Use {blank.placeholder(language)[:-4]} 1234.")


def test_ordinary_brackets_are_no_placeholder():
    assert not has_placeholder("Fill in [the form](https://a.example), press [[OK]]. 请填写地址。")
