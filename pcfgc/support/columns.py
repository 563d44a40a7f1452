"""How much room a text takes in a terminal or an editor."""


def text_width(text: str) -> int:
    """In a terminal's columns."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - text_width(text))
