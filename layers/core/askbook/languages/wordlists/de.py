"""German."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "de",
    stop_words="""
    aber als am an auch auf aus bei beim bis da damit dann das dass dem den denen der deren des dessen die dies
    diese diesem diesen dieser dieses doch durch ein eine einem einen einer eines er es für gab gibt haben hat
    hatte hatten ich ihm ihn ihnen ihr ihre ihrem ihren ihrer im in ins ist kann können man mich mir mit muss
    nach nicht noch nur ob oder sehr sein seine seinem seinen seiner sich sie sind so soll über um und uns unter
    viele vom von vor wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer werden
    weshalb wessen wie wieso wir wird wo wodurch wofür woher womit worauf worden wozu wurde wurden zu zum zur
    zwischen
    """,
    abbreviations=r"[a-z]|\d{1,2}|bzw|ca|vgl|ggf|sog|evtl|inkl|Dr|Prof|St|Nr|Abb|Tab|Kap|Bd|Gl|Mio|Mrd|al",
    defines=r" (?:ist|sind) (?:eine?|der|die|das) | (?:bezeichnet|bedeutet|beschreibt) ",
    asks_definition=r"(?:was (?:ist|sind|bedeutet)|definiere|erkläre?) (.{1,50}?)",
    places={
        "Part": "Teil {}",
        "Module": "Modul {}",
        "Unit": "Einheit {}",
        "Week": "Woche {}",
        "Chapter": "Kapitel {}",
        "Lesson": "Lektion {}",
        "Appendix": "Anhang {}",
        "Section": "Abschnitt {}",
        "Figure": "Abbildung {}",
        "Table": "Tabelle {}",
        "Example": "Beispiel {}",
        "Exercise": "Aufgabe {}",
        "Equation": "Gleichung {}",
        "Theorem": "Satz {}",
        "Definition": "Definition {}",
    },
    greetings="hallo, guten tag, guten morgen, guten abend",
    thanks="danke, danke schön, vielen dank, tschüss",
    requests="""
    bitte, erkläre, erklär, erklären, sag, bedeutet, fasse, geht, kapitel, abschnitt, seite, absatz, zusammen,
    zusammenfassung, zusammenfassen
    """,
    this_page="diese seite, dieser seite, dieses kapitel, diesem kapitel, diesen abschnitt, diesem abschnitt",
    pronouns="es, er, dies, davon, dafür, damit, dazu, dessen",
    continuations="und, aber, also",
    how_or_why="wie, warum, wieso, weshalb, wann, wer",
    dangling="dies, diese, dieser, dieses, er, daher, deshalb, dadurch, dabei, jedoch, aber, zum beispiel",
)
