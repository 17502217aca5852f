"""The folder store and the cache of compiled code, when the disk or a neighbour gets in the way."""

import os
import resource
import shutil

import pytest

from baton_context import FolderStore
from baton_context.driver.compiled import CACHED_VERSIONS, compile_component


@pytest.fixture
def store(tmp_path):
    return FolderStore(tmp_path)


def test_claim_that_cannot_be_written_is_not_left_behind(store):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            store.create("claim", "more than four bytes")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert store.create("claim", "mine")


def test_pipe_in_the_store_is_refused_and_not_waited_for(store, tmp_path):
    os.mkfifo(tmp_path / "head")

    with pytest.raises(OSError, match="not a regular file"):
        store.read("head")


def test_files_of_other_programs_are_not_listed(store, tmp_path):
    store.write("sessions/one", "")
    (tmp_path / "sessions/Thumbs.db").touch()

    assert store.list("sessions") == ["one"]


def test_folder_that_another_process_removes_meanwhile_counts_as_removed(
    store, tmp_path, monkeypatch
):
    store.write("sessions/one", "")
    remove_tree = shutil.rmtree

    def after_the_other_process(path, **options):
        remove_tree(path)
        remove_tree(path, **options)

    monkeypatch.setattr(shutil, "rmtree", after_the_other_process)
    store.remove("sessions")

    assert store.list("sessions") is None


def test_cache_keeps_the_latest_few_versions(tmp_path):
    cache, component = tmp_path / "cache", tmp_path / "component.wat"
    for version in range(CACHED_VERSIONS + 2):
        component.write_text(f"(component) ;; {version}")
        compile_component(component, cache)

    assert len(list(cache.glob("*.cwasm"))) == CACHED_VERSIONS
