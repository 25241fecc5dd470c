from followlens.text.stopwords import query_stop_words


def test_a_search_skips_filler_but_not_homographs():
    skipped = set(query_stop_words(["Giveaway"]))
    assert {"the", "don't", "s", "und", "的", "の", "giveaway"} <= skipped
    assert skipped.isdisjoint({"war", "die", "ai", "eu", "car", "pain", "man", "soy", "vc"})
