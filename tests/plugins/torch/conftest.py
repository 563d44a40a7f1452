import pytest


@pytest.fixture(autouse=True)
def one_thread():
    """Tests run side by side, where PyTorch's own threads would only spin."""
    torch = pytest.importorskip("torch")
    torch.set_num_threads(1)
    torch.manual_seed(0)
