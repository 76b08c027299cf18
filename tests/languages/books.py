"""Tiny books for the tests of languages. The sentences are model-made."""

from askbook.editions.migration import analyzer_of
from askbook.languages import ANALYSIS, build_lexicon
from askbook.models.book import Block, Chunk, Page

PROSE = {
    "en": "A pump moves the water from the well to the tank, and a valve stops it when the tank is full.",
    "es": "Una bomba lleva el agua del pozo al depósito, y una válvula la detiene cuando el depósito está lleno.",
    "de": "Eine Pumpe fördert das Wasser vom Brunnen in den Tank, und ein Ventil stoppt es, wenn der Tank voll ist.",
    "fr": "Une pompe amène l'eau du puits au réservoir, et une vanne l'arrête quand le réservoir est plein.",
    "pt": "Uma bomba leva a água do poço para o tanque, e uma válvula interrompe o fluxo quando o tanque está cheio.",
    "nl": "Een pomp brengt het water van de put naar de tank, en een klep houdt het tegen wanneer de tank vol is.",
    "ru": "Насос подаёт воду из колодца в бак, а клапан останавливает её, когда бак заполнен.",
    "ar": "تنقل المضخة الماء من البئر إلى الخزان، ويوقفه الصمام عندما يمتلئ الخزان.",
    "ur": "پمپ کنویں سے پانی ٹینک تک پہنچاتا ہے، اور جب ٹینک بھر جاتا ہے تو والو اسے روک دیتا ہے۔",
    "hi": "पंप कुएँ से पानी को टंकी तक पहुँचाता है, और टंकी भर जाने पर वाल्व उसे रोक देता है।",
    "bn": "পাম্প কূপ থেকে ট্যাংকে পানি নিয়ে যায়, এবং ট্যাংক ভরে গেলে ভালভ তা থামিয়ে দেয়।",
    "th": "ปั๊มส่งน้ำจากบ่อไปยังถัง และวาล์วจะหยุดน้ำเมื่อถังเต็ม",
    "zh": "水泵把井里的水送到水箱，水箱满了以后，阀门就会切断水流。",
    "ja": "ポンプは井戸の水をタンクに送り、タンクが満杯になると弁が水を止めます。",
    "ko": "펌프는 우물의 물을 탱크로 보내고, 탱크가 가득 차면 밸브가 물을 멈춥니다.",
}


def lexicon_of(*texts, language="en", analysis=ANALYSIS):
    place = {"path": "a", "title": "A", "section": (), "anchor": None, "url": "/a", "label": "", "position": 0}
    return build_lexicon((Chunk(chunk_id=text, text=text, **place) for text in texts), analyzer_of(language, analysis))


def page_of(*paragraphs, language=""):
    blocks = tuple(Block(kind="paragraph", text=text) for text in paragraphs)
    return Page(path="a.md", url="/a", title="A", blocks=blocks, language=language)
