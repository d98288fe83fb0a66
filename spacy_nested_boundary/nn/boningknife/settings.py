from dataclasses import dataclass


@dataclass(frozen=True)
class BoningKnifeSettings:
    max_tokens: int
    attention_heads: int
    boundary_width: int
    span_width: int
    focus_window: int
    neighbor_window: int
    beta: float
    candidate_threshold: float
    candidates_per_token: float
    # The ablations of Table 4, in its order.
    entity_detection: bool
    start_end_detection: bool
    neighbor_attention: bool
    two_level_attention: bool
    focus_attention: bool
    mention_tagger: bool
    # Equations 1 and 11 as printed, which leave the confidences low.
    literal_equations: bool = True
    mixed_precision: bool = False

    def __post_init__(self) -> None:
        if not (self.mention_tagger or self.start_end_detection):
            raise ValueError(
                "BoningKnife needs mention_tagger or start_end_detection to propose candidates."
            )
