"""English."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "en",
    stop_words="""
    a about after again all also am an and any anyone anything are arent as at be because been before being between both
    but by can cant could d did didnt do does doesnt doing dont each else for from get gets got had has have having he
    her here hers him his how i id if im in into is isnt it its ive just ll m me might more most much must my myself no
    nor not of on once one only or other our ours out over own re s same shall she should so some such t than that thats
    the their theirs them then there these they this those to too until up us ve very was wasnt we were what whats when
    where which while who whom whose why will with wont would you your yours
    """,
    abbreviations=r"e\.g|i\.e|cf|vs|viz|approx|ca?|al|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Col|Lt|Rev|Inc|Ltd|Co"
    r"|[Ff]igs?|[Ee]qs?|[Ee]qn|[Ss]ec|[Cc]h|[Nn]o|[Vv]ol|pp?|[Rr]ef|v",
    defines=r" (?:is|are) (?:an?|the|\w+s) | (?:refers? to|means|describes?) ",
    asks_definition=r"(?:what(?:'?s| is| are)|define|explain|tell me about) (.{1,50}?)|what does (.{1,50}) mean",
)
