"""Portuguese."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "pt",
    stop_words="""
    a ao aos aquela aquele as até cada com como da das de depois do dos e ela elas ele eles em entre eram essa
    essas esse esses esta estão estas este estes eu foi foram há isso isto já lhe mais mas me meu minha muito na
    não nas nem no nos num numa o onde os ou para pela pelas pelo pelos pode podem por porque posso quais qual
    quando quantas quanto quantos que quem são se sem ser seu seus sobre sua suas também tem um uma umas uns
    você
    """,
    abbreviations=r"Sra?|Dra?|Profa?|ex|aprox|págs?|[Cc]ap|[Ff]igs?|[Vv]ol|séc|al|pp?|[ad]",
    defines=r" (?:é|são) (?:uma?|os?|as?) | (?:refere-se a|significa) ",
    asks_definition=r"(?:o que (?:[eé]|s[aã]o|significa)|defina|explique) (.{1,50}?)",
    places={
        "Part": "Parte {}",
        "Module": "Módulo {}",
        "Unit": "Unidade {}",
        "Week": "Semana {}",
        "Chapter": "Capítulo {}",
        "Lesson": "Lição {}",
        "Appendix": "Apêndice {}",
        "Section": "Seção {}",
        "Figure": "Figura {}",
        "Table": "Tabela {}",
        "Example": "Exemplo {}",
        "Exercise": "Exercício {}",
        "Equation": "Equação {}",
        "Theorem": "Teorema {}",
        "Definition": "Definição {}",
    },
    greetings="olá, oi, bom dia, boa tarde, boa noite",
    thanks="obrigado, obrigada, muito obrigado, muito obrigada, valeu, tchau",
    requests="""
    por favor, explique, explica, explicar, diga, significa, capítulo, seção, página, parágrafo, trata, resuma,
    resumo, resumir
    """,
    this_page="esta página, este capítulo, esta seção",
    pronouns="isso, isto, disso, ele, ela, eles, elas, dele, dela, seu, sua",
    continuations="e, mas, então",
    how_or_why="como, por que, quando, quem",
    dangling="isso, isto, esse, essa, ele, ela, eles, elas, no entanto, portanto, por exemplo, mas",
)
