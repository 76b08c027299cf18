"""French."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "fr",
    stop_words="""
    à au aussi aux avec c ce cela ces cet cette combien comme comment d dans de des donc dont du elle elles en
    entre est et étaient était être eux il ils j je l la laquelle le lequel les lesquels leur leurs lui m ma
    mais me mes moi mon n ne ni nous on ont ou par pas peut peuvent plus pour pourquoi qu quand que quel quelle
    quelles quels qui quoi s sa sans se ses si sont sous sur t te très tu un une vos votre vous y
    """,
    abbreviations=r"MM?|Mme|Mlle|Dr|Pr|St|cf|ex|env|av|apr|[Cc]hap|[Ff]igs?|[Vv]ol|éq|al|pp?",
    defines=r" (?:est|sont) (?:une?|des|le|la|les) | (?:désigne|signifie) ",
    asks_definition=r"(?:qu.est[- ]ce qu(?:e |.)|c.est quoi |que signifie |définis |explique )(.{1,50}?)",
    places={
        "Part": "Partie {}",
        "Module": "Module {}",
        "Unit": "Unité {}",
        "Week": "Semaine {}",
        "Chapter": "Chapitre {}",
        "Lesson": "Leçon {}",
        "Appendix": "Annexe {}",
        "Section": "Section {}",
        "Figure": "Figure {}",
        "Table": "Tableau {}",
        "Example": "Exemple {}",
        "Exercise": "Exercice {}",
        "Equation": "Équation {}",
        "Theorem": "Théorème {}",
        "Definition": "Définition {}",
    },
    greetings="bonjour, salut, bonsoir",
    thanks="merci, merci beaucoup, au revoir",
    requests="""
    explique, expliquez, expliquer, dis, signifie, chapitre, section, page, paragraphe, parle, résume, résumez,
    résumer
    """,
    this_page="cette page, ce chapitre, cette section",
    pronouns="ça, cela, ceci, il, elle, ils, elles, son, sa, ses, leur",
    continuations="et, mais, alors",
    how_or_why="comment, pourquoi, quand, qui",
    dangling="cela, ceci, cette, ces, elle, elles, ils, cependant, ainsi, donc, par exemple, mais",
)
