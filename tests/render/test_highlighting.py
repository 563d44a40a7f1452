from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token

from tests.dsl.texts import random_text


def test_pygments_finds_it_and_it_tells_the_parts_apart():
    tokens = get_lexer_for_filename("g.pcfg").get_tokens('%start S\nS -> A "#" re"x" [1] # c\n')
    assert [(kind, text) for kind, text in tokens if text.strip()] == [
        (Token.Keyword, "%start"),
        (Token.Name, "S"),
        (Token.Name.Function, "S"),
        (Token.Operator, "->"),
        (Token.Name, "A"),
        (Token.String, '"#"'),
        (Token.String.Regex, 're"x"'),
        (Token.Number, "[1]"),
        (Token.Comment.Single, "# c"),
    ]


def test_no_text_is_lost_and_only_errors_are_errors():
    for seed in range(20):
        text = random_text(seed)
        for cut in (text, text[: len(text) // 2]):
            tokens = list(get_lexer_by_name("pcfg").get_tokens_unprocessed(cut))
            assert "".join(piece for _, _, piece in tokens) == cut
            assert all(cut.startswith(piece, start) for start, _, piece in tokens)
            assert cut != text or Token.Error not in [kind for _, kind, _ in tokens]
