"""From typed text to a padded batch."""

import pytest

from rnn_core import InputError, trace
from tests.support import FOUR_SENTENCES, assert_close


def codes(traced):
    return [warning.code for warning in traced.warnings]


@pytest.mark.parametrize(
    ("padding", "truncating", "ids"),
    [
        ("post", "post", [[1, 2, 3], [5, 0, 0], [2, 3, 4], [6, 7, 0]]),
        ("pre", "post", [[1, 2, 3], [0, 0, 5], [2, 3, 4], [0, 6, 7]]),
        ("post", "pre", [[2, 3, 4], [5, 0, 0], [2, 3, 4], [6, 7, 0]]),
        ("pre", "pre", [[2, 3, 4], [0, 0, 5], [2, 3, 4], [0, 6, 7]]),
    ],
)
def test_ids_are_counted_before_rows_are_cut_and_padded(padding, truncating, ids):
    traced = trace(FOUR_SENTENCES, max_len=3, padding=padding, truncating=truncating)
    words = ["<pad>", "hello", "my", "name", "is", "what", "slim", "shady"]

    assert traced.ids.tolist() == ids
    assert traced.tokens == [[words[number] for number in row] for row in ids]
    assert traced.mask.tolist() == [[number > 0 for number in row] for row in ids]
    assert_close(traced.values["x"], traced.weights["embedding"][traced.ids])
    assert codes(traced) == ["truncated"]
    assert ("“is”" if truncating == "post" else "“hello”") in traced.warnings[0].message


WORDS = {
    "one_word": ("Hi", ["hi"]),
    "only_punctuation": ("?!…", ["?", "!", "…"]),
    "apostrophes": ("Don’t 'quote' don't", ["don't", "'", "quote", "'", "don't"]),
    "bom_and_crlf": ("\ufeffa b\r\n", ["a", "b"]),
    "odd_spaces": ("a\u00a0b\tc\u3000d\u200be", ["a", "b", "c", "d", "e"]),
    "accents_typed_two_ways": ("Café cafe\u0301", ["café", "café"]),
    "emoji": ("ok👍🏽 👨\u200d👩\u200d👧🇫🇷🇯🇵", ["ok", "👍🏽", "👨\u200d👩\u200d👧", "🇫🇷", "🇯🇵"]),
    "arabic": ("مرحبا بالعالم؟", ["مرحبا", "بالعالم", "؟"]),
    "hebrew_with_direction_marks": ("\u200fשלום עולם\u200e", ["שלום", "עולם"]),
    "persian_joiner": ("می\u200cخواهم", ["می\u200cخواهم"]),
    "hindi_vowel_signs": ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
    "markup": ("<script> <s>", ["<", "script", ">", "<", "s", ">"]),
    "given_as_tokens": (["<script>", "<s>", "<pad>", "New York"], ["<script>", "<s>", "<pad>", "New York"]),
}


@pytest.mark.parametrize(("text", "tokens"), WORDS.values(), ids=WORDS)
def test_words(text, tokens):
    traced = trace([text])
    assert traced.tokens == [tokens]
    assert traced.mask.all()
    assert traced.loss > 0
    assert not traced.warnings


def test_characters_keep_case_spaces_and_composed_letters():
    traced = trace(["\ufeffAe\u0301 👍🏽\r\n"], tokenizer="characters")
    assert traced.tokens == [["A", "é", " ", "👍🏽"]]


def test_chinese_suggests_the_characters_tokenizer():
    as_words, as_characters = (trace(["我喜欢你"], tokenizer=name) for name in ("words", "characters"))
    assert (as_words.tokens, codes(as_words)) == ([["我喜欢你"]], ["unspaced_script"])
    assert (as_characters.tokens, codes(as_characters)) == ([list("我喜欢你")], [])


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("blank", ["", " \t", "\u00a0", "\ufeff", "\u200b", "\x1a"])
def test_one_string_is_a_sentence_a_line_without_the_blank_ones(newline, blank):
    assert trace(newline.join([blank, "a b", blank, "c d", blank])).tokens == [["a", "b"], ["c", "d"]]


@pytest.mark.parametrize(
    ("settings", "cause", "where"),
    [
        ({"texts": []}, "nothing to read", ("texts",)),
        ({"texts": " \n\n"}, "nothing to read", ("texts",)),
        ({"texts": ["a", ""]}, "Sentence 2 is empty", ("texts", 1)),
        ({"texts": [" \t"]}, "Sentence 1 is empty", ("texts", 0)),
        ({"texts": ["?!"], "tokenizer": "keras_tokenizer"}, "only punctuation", ("texts", 0)),
        ({"texts": ["?!"], "tokenizer": "keras_text_vectorization"}, "only punctuation", ("texts", 0)),
    ],
)
def test_nothing_to_read_is_refused(settings, cause, where):
    with pytest.raises(InputError, match=cause) as refusal:
        trace(**settings)
    assert refusal.value.where == where


def test_a_repeated_word_has_one_vector_and_collects_every_gradient():
    traced = trace(["no no no"], dtype="float64")
    assert traced.ids.tolist() == [[1, 1, 1]]
    assert_close(traced.weight_gradients["embedding"][1], traced.gradients["x"][0].sum(axis=0))


def test_each_word_predicts_the_next_kept_one():
    assert trace(FOUR_SENTENCES, max_len=3).targets.tolist() == [[2, 3, 0], [0, 0, 0], [3, 4, 0], [7, 0, 0]]


@pytest.mark.parametrize(
    ("vocabulary", "ids"),
    [({"a": 4}, [[4, 5, 6]]), ({"[UNK]": 1, "a": 4}, [[4, 1, 1]])],
    ids=["new", "stand_in"],
)
def test_words_outside_a_pinned_vocabulary(vocabulary, ids):
    traced = trace(["a b c"], vocabulary=vocabulary)
    assert traced.ids.tolist() == ids
    assert codes(traced) == ["unknown_words"]


def test_the_stand_in_keeps_its_vector_whichever_words_it_stands_for():
    first, second = (trace([text], vocabulary={"[UNK]": 1, "a": 2}) for text in ("x a y", "x a z"))
    assert_close(first.values["x"], second.values["x"], 0)


def test_the_stand_in_keeps_its_name_in_a_free_run():
    traced = trace(["x y"], vocabulary={"[UNK]": 1, "a": 2}, readout="feedback", max_steps=1)
    assert traced.tokens == [["[UNK]", "[UNK]"]]


def test_zeros_among_ids_stay_in_place_as_padding():
    traced = trace(ids=[[0, 3, 0, 1], [2]])
    assert traced.ids.tolist() == [[0, 3, 0, 1], [2, 0, 0, 0]]
    assert traced.mask.tolist() == [[False, True, False, True], [True, False, False, False]]


def test_a_vector_of_zeros_is_data_and_not_padding():
    traced = trace(inputs=[[[0], [2]], [[3]]], padding="pre")
    assert traced.values["x"].tolist() == [[[0], [2]], [[0], [3]]]
    assert traced.mask.tolist() == [[True, True], [False, True]]


@pytest.mark.parametrize("second_row", [[[3]], [[3], [0]]], ids=["ragged", "padded"])
def test_texts_give_vectors_their_words_and_mask(second_row):
    traced = trace(["a b", "a"], inputs=[[[1], [2]], second_row])
    assert traced.values["x"].tolist() == [[[1], [2]], [[3], [0]]]
    assert traced.tokens == [["a", "b"], ["a", "<pad>"]]
    assert traced.mask.tolist() == [[True, True], [True, False]]
