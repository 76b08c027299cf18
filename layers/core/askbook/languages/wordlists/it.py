"""Italian."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "it",
    stop_words="""
    a ad agli ai al all alla alle allo anche c che chi ci come con cos cosa cui d da dai dal dall dalla degli
    dei del dell della delle dello di dove e ed erano essere fra fu gli ha hanno i il in io l la le lo loro ma
    mi molto ne negli nei nel nell nella nelle non o per perché più possono può qual quale quali quando quante
    quanti quanto quella quello questa queste questi questo se si sono su sua sue sui sul sull sulla suo suoi
    tra un una uno
    """,
    abbreviations=r"Sig|Dott|Prof|es|cfr|ca|pagg?|[Cc]ap|[Ff]igg?|[Vv]ol|al|pp?|[ad]",
    defines=r" (?:è|sono) (?:un[ao]?|il|la|lo|i|gli|le) | (?:significa|indica) ",
    asks_definition=r"(?:(?:che )?cos(?:.[eè]|a (?:[eè]|sono|significa))|definisci|spiega) (.{1,50}?)",
    places={
        "Part": "Parte {}",
        "Module": "Modulo {}",
        "Unit": "Unità {}",
        "Week": "Settimana {}",
        "Chapter": "Capitolo {}",
        "Lesson": "Lezione {}",
        "Appendix": "Appendice {}",
        "Section": "Sezione {}",
        "Figure": "Figura {}",
        "Table": "Tabella {}",
        "Example": "Esempio {}",
        "Exercise": "Esercizio {}",
        "Equation": "Equazione {}",
        "Theorem": "Teorema {}",
        "Definition": "Definizione {}",
    },
    greetings="ciao, buongiorno, buonasera, salve",
    thanks="grazie, grazie mille, arrivederci",
    requests="""
    per favore, spiega, spiegami, spiegare, dimmi, significa, capitolo, sezione, pagina, paragrafo, parla, riassumi,
    riassunto, riassumere
    """,
    this_page="questa pagina, questo capitolo, questa sezione",
    pronouns="questo, quello, ciò, esso, essa, suo, sua, loro",
    continuations="e, ma, allora",
    how_or_why="come, perché, quando, chi",
    dangling="questo, questa, questi, queste, ciò, esso, essa, tuttavia, quindi, per esempio, ma",
)
