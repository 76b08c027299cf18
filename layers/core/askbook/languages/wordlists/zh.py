"""Chinese."""

from askbook.languages.language import Language, Phrases

LANGUAGE = Language(
    "zh",
    stop_words="""
    的 了 是 吗 嗎 呢 吧 啊 和 与 與 或 在 被 把 也 都 就 我 你 他 她 它 这 這 那 哪 谁
    誰 啥 我们 我們 他们 他們 它们 它們 这个 這個 那个 那個 这些 這些 哪个 哪個 哪些 哪里 哪裡
    一下 哪种 哪種 什么 什麼 为什么 為什麼 什么时候 什麼時候 怎么 怎麼 怎样 怎樣 怎么样 怎麼樣 如何 为何
    為何 何时 何時 多少 是否 可以 一个 一個 一种 一種 请问 請問 以及 或者 但是 因为 因為 所以 如果
    """,
    defines=r"(?:指的是|是指|就是|是一[种個个種]|表示)",
    asks_definition=r"(?:什[么麼](?:是|叫)|解[释釋](?:一下)?)(.{1,30}?)|(.{1,30}?)(?:是什[么麼](?:意思)?|是啥)",
    places={
        "Part": "第{}部分",
        "Module": "模块 {}",
        "Unit": "第{}单元",
        "Week": "第{}周",
        "Chapter": "第{}章",
        "Lesson": "第{}课",
        "Appendix": "附录 {}",
        "Section": "第{}节",
        "Figure": "图 {}",
        "Table": "表 {}",
        "Example": "例 {}",
        "Exercise": "练习 {}",
        "Equation": "公式 {}",
        "Theorem": "定理 {}",
        "Definition": "定义 {}",
    },
    phrases=Phrases(
        greetings="你好, 您好, 嗨, 早上好, 晚上好",
        thanks="谢谢, 謝謝, 谢谢你, 多谢, 好的, 再见",
        requests="请, 請, 帮我, 解释, 解釋, 介绍, 介紹, 说明, 意思, 这段, 这段话, 本章, 这一章, 本页, 这一页, 讲",
        overview="总结, 總結, 概括, 概述, 主要内容",
        this_page="本页, 这一页, 这页, 本章, 这一章, 这章, 本节, 这一节",
        pronouns="它, 这, 這, 那个, 那些",
        continuations="那, 还有, 還有, 但是",
        how_or_why="怎么, 怎麼, 如何, 为什么, 為什麼, 什么时候, 谁",
        dangling="它, 这, 這, 因此, 所以, 但是, 不过, 否则, 比如, 例如, 上面",
    ),
)
