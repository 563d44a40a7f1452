import pytest


@pytest.fixture(scope="session")
def start_editor():
    pytest.importorskip("pytest_lsp")
    from tests.plugins.lsp.editor import Editor

    return Editor


@pytest.fixture(scope="session")
def running_editor(start_editor, tmp_path_factory):
    editor = start_editor(tmp_path_factory.mktemp("workspace"))
    yield editor
    editor.quit()


@pytest.fixture
def editor(running_editor):
    """With no buffers and an empty folder."""
    yield running_editor
    for name in list(running_editor.buffers):
        running_editor.close(name)
    for path in running_editor.folder.rglob("*.pcfg"):
        path.unlink()
    assert running_editor.client.messages == []
