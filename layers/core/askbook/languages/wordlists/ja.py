"""Japanese."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "ja",
    stop_words="""
    の は が を に へ と で も や か から まで より とは には では です ですか でした ます
    ますか ました ません である だ する します しますか した して される された いる います ある
    あります ありますか この その あの これ それ どの どれ どこ どう どんな どのよう いつ なぜ なに
    なん だれ こと もの ため よう など について という ください 何 誰
    """,
    defines=r"とは",
    asks_definition=r"(.{1,30}?)(?:とは|って)(?:何|なに|なん)?(?:ですか)?",
    places={
        "Part": "第{}部",
        "Module": "モジュール {}",
        "Unit": "単元 {}",
        "Week": "第{}週",
        "Chapter": "第{}章",
        "Lesson": "第{}課",
        "Appendix": "付録 {}",
        "Section": "第{}節",
        "Figure": "図 {}",
        "Table": "表 {}",
        "Example": "例 {}",
        "Exercise": "演習 {}",
        "Equation": "式 {}",
        "Theorem": "定理 {}",
        "Definition": "定義 {}",
    },
    greetings="こんにちは, おはよう, おはようございます, こんばんは",
    thanks="ありがとう, ありがとうございます, どうも, さようなら",
    requests="説明, 教えて, 意味, この段落, この章, このページ, 要約, まとめて, 概要",
    this_page="このページ, この章, この節",
    pronouns="それ, これ, その",
    continuations="では, じゃあ, でも",
    how_or_why="どう, なぜ, いつ, 誰",
    dangling="これ, それ, この, その, しかし, したがって, 例えば, つまり",
)
