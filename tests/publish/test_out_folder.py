"""The folder that receives a site: only a site of ours is replaced."""

import pytest

from priceprob.errors import InputError
from priceprob.publish import site


def new_site(folder, name):
    (folder / "deep").mkdir(parents=True)
    (folder / "deep" / name).write_text(name)
    return folder


def test_our_own_site_is_replaced_whole(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    site.install(new_site(tmp_path / "new", "a"), out)
    site.install(new_site(tmp_path / "new", "b"), out)
    assert [path.name for path in (out / "deep").iterdir()] == ["b"]
    (out / "deep/b").unlink()
    site.install(new_site(tmp_path / "new", "c"), out)
    assert [path.name for path in (out / "deep").iterdir()] == ["c"]


@pytest.mark.parametrize("name", ["notes.txt", "deep/a", "deep/.hidden", site.MANIFEST])
def test_a_site_with_anything_else_in_it_is_kept(tmp_path, name):
    out = tmp_path / "out"
    site.install(new_site(tmp_path / "new", "a"), out)
    (out / name).write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        site.install(new_site(tmp_path / "new", "b"), out)
    assert (out / name).read_text() == "mine"
