"""Hindi."""

from askbook.languages.language import Language

LANGUAGE = Language(
    "hi",
    stop_words="""
    अपना अपनी अपने आप इन इस इसका इसकी इसके इसमें इसे उन उनका उनकी उनके उन्हें उन्होंने उस उसका उसकी उसके उसे एक
    एवं और कब कर करता करती करते करना करने कहाँ का कि कितना कितनी कितने किन किया किए किस किसका किसकी किसके किसने
    किसी किसे की कुछ के कैसे को कोई कौन क्या क्यों गई गए गया जब जा जाता जाती जाते जिस जिसे जो तक तथा तो था थी थे
    द्वारा नहीं ने पर भी में मुझे मैं यदि यह या ये रहा रही रहे लिए लेकिन वह वाला वाली वाले वे सकता सकती सकते सा
    साथ सी से हम ही हुआ हुई हुए है हैं हो होता होती होते होने
    """,
    # Urdu shares these.
    romanized="""
    aap aur batao bataen bataiye bhi hai hain ho hota hoti hote hum iska iske ka kab kahan kaise kaisay kar kare karein
    karen karna karne karta karte karti kaun ke kese ki kia kis kitna kitne kitni kiya ko kon kya kyon kyu kyun liye
    matlab me mein mujhe nahi nahin ne par sakta sakte samjhao se tha thi wala wale woh ya ye yeh
    """,
    abbreviations=r"डॉ|प्रो|श्री|ई|पू",
    asks_definition=r"(.{1,50}?) (?:क्या (?:है|हैं|होता है|होती है)|किसे कहते हैं)",
    places={
        "Part": "भाग {}",
        "Module": "मॉड्यूल {}",
        "Unit": "इकाई {}",
        "Week": "सप्ताह {}",
        "Chapter": "अध्याय {}",
        "Lesson": "पाठ {}",
        "Appendix": "परिशिष्ट {}",
        "Section": "खंड {}",
        "Figure": "चित्र {}",
        "Table": "तालिका {}",
        "Example": "उदाहरण {}",
        "Exercise": "अभ्यास {}",
        "Equation": "समीकरण {}",
        "Theorem": "प्रमेय {}",
        "Definition": "परिभाषा {}",
    },
    greetings="नमस्ते, नमस्कार, namaste",
    thanks="धन्यवाद, शुक्रिया, बहुत धन्यवाद, dhanyavad",
    requests="कृपया, समझाइए, समझाओ, समझाएं, बताइए, बताओ, बताएं, मतलब, अध्याय, पृष्ठ, पेज, दीजिए, सारांश, संक्षेप",
    this_page="इस पेज, इस पृष्ठ, इस अध्याय",
    pronouns="यह, इसे, इसका, इसकी, इसके, वह, उसे, उसका, उसकी, उसके",
    continuations="और, लेकिन, तो",
    how_or_why="कैसे, क्यों, कब, कौन",
    dangling="यह, इससे, इसका, इसके, वह, वे, इसलिए, लेकिन, हालांकि",
)
