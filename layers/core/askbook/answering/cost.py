"""What a request's tokens cost."""

from dataclasses import dataclass

from askbook.settings import Settings

# US dollars for a million tokens in and out, as listed in December 2026. ASKBOOK_PRICES adds and corrects.
PRICES = {
    "embed-english-v3.0": (0.10, 0.0),
    "embed-v4.0": (0.12, 0.0),
    "embed-v5.0-fast": (0.08, 0.0),
    "rerank-v5.0-fast": (0.02, 0.0),
    "rerank-v5.0-pro": (0.05, 0.0),
    "gemini-3.5-flash-lite": (0.30, 2.50),
    "gemini-3.8-flash": (0.75, 3.75),
    "gemini-4-hydrogen": (1.50, 7.50),
    "gemini-4-neon": (3.00, 15.00),
    "gemini-helium": (1.50, 7.50),
}


@dataclass
class Usage:
    """Tokens sent to and written by paid models. `cost`, in US dollars, leaves out those with no known price."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def add(self, settings: Settings, model: str, input_tokens: int, output_tokens: int = 0) -> None:
        price_in, price_out = settings.prices.get(model) or PRICES.get(model, (0.0, 0.0))
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.cost += (input_tokens * price_in + output_tokens * price_out) / 1e6
