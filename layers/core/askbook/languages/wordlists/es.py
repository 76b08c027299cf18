"""Spanish."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "es",
    stop_words="""
    a al algo algún alguna algunas algunos ante antes aquel aquella aquí cada como con cual cuáles cuando cuánta
    cuántas cuánto cuántos de del desde después donde durante e el ella ellas ellos en entre eran es esa esas
    ese eso esos esta estaba estaban están estas este esto estos fue fueron ha había han hasta hay la las le les
    lo los más me mi mis muy ni no nos o otra otras otro otros para pero por porque puede pueden puedo que quien
    quiénes se según ser si sido sin sobre son su sus también te tiene tienen tu u un una unas uno unos y ya yo
    """,
    abbreviations=r"Sra?|Sres|Dra?|Prof|Ud|Uds|EE|aprox|ej|págs?|[Cc]ap|[Ff]igs?|[Vv]ol|núm|art|al|pp?|[ad]",
    defines=r" (?:es|son) (?:una?|unos|unas|el|la|los|las) | (?:se refiere a|significa|se define como) ",
    asks_definition=r"(?:qu[eé] (?:es|son|significa)|define|explica) (.{1,50}?)",
    places={
        "Part": "Parte {}",
        "Module": "Módulo {}",
        "Unit": "Unidad {}",
        "Week": "Semana {}",
        "Chapter": "Capítulo {}",
        "Lesson": "Lección {}",
        "Appendix": "Apéndice {}",
        "Section": "Sección {}",
        "Figure": "Figura {}",
        "Table": "Tabla {}",
        "Example": "Ejemplo {}",
        "Exercise": "Ejercicio {}",
        "Equation": "Ecuación {}",
        "Theorem": "Teorema {}",
        "Definition": "Definición {}",
    },
    greetings="hola, buenas, buenos días, buenas tardes, buenas noches",
    thanks="gracias, muchas gracias, vale, adiós",
    requests="""
    por favor, explica, explícame, explicar, dime, significa, capítulo, sección, página, párrafo, trata, resume,
    resumen, resumir
    """,
    this_page="esta página, este capítulo, esta sección",
    pronouns="esto, eso, ello, ella, ellos, ellas, su, sus",
    continuations="y, pero, entonces",
    how_or_why="cómo, por qué, cuándo, quién",
    dangling="esto, eso, este, esta, estos, estas, sin embargo, por lo tanto, por ejemplo, pero",
)
