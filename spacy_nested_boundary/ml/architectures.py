"""The registered architectures. docs/configuration.md describes their settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, concatenate
from thinc.types import Floats2d

from ..nn.boningknife import BoningKnifeHead, BoningKnifeSettings
from ..nn.boundary_aware import BoundaryAwareHead, ExhaustiveHead
from ..nn.default_head import ContextHead, DefaultHead
from ..nn.encoders import FastEncoder, ZhengEncoder
from ..nn.ensemble import Ensemble
from ..nn.head import Head
from ..windows import Windowing, default_head_windowing
from .encoder import EncoderSettings, build_encoder
from .model import EncodedDocs, HeadSettings, build_model
from .piece_transformer import build_piece_transformer
from .pieces import PieceTokenizer
from .plain import PlainReading
from .sources import Sources
from .terms import TermIndex

Tok2Vec = Model[list[Doc], list[Floats2d]]
MentionModel = Model[list[Doc], EncodedDocs]


@registry.architectures("spacy-nested-boundary.FastEncoder.v3")
def fast_encoder_v3(
    width: int = 256,
    depth: int = 1,
    word_rows: int = 24000,
    word_width: int = 64,
    character_features: int = 192,
    word_dropout: float = 2.0,
    static_vectors: bool = False,
    language_model_weight: float = 0.15,
    pieces: str | None = None,
    piece_width: int = 128,
    piece_megabytes: float = 22.0,
    terms: str | None = None,
    case_noise: float = 0.1,
    mixed_precision: bool = True,
) -> Tok2Vec:
    builder = partial(
        FastEncoder,
        width=width,
        depth=depth,
        word_rows=word_rows,
        word_width=word_width,
        character_features=character_features,
        word_dropout=word_dropout,
        language_model_weight=language_model_weight,
        folds_case=True,
        mixed_precision=mixed_precision,
        piece_width=piece_width,
    )
    settings = EncoderSettings(
        static_vectors=static_vectors,
        lower_case=True,
        join_sentences=True,
        plain=True,
    )
    attrs = {
        "reading": PlainReading(case_noise=case_noise),
        "sources": Sources(pieces=pieces, piece_megabytes=piece_megabytes, terms=terms),
        "pieces": PieceTokenizer(),
        "terms": TermIndex(),
    }
    return build_encoder(
        "fast_encoder", builder, width=width, word_rows=word_rows, settings=settings, attrs=attrs
    )


@registry.architectures("spacy-nested-boundary.FastEncoder.v2")
def fast_encoder_v2(
    width: int = 256,
    depth: int = 1,
    word_rows: int = 24000,
    word_width: int = 64,
    character_features: int = 192,
    word_dropout: float = 2.0,
    static_vectors: bool = False,
    language_model_weight: float = 0.15,
) -> Tok2Vec:
    builder = partial(
        FastEncoder,
        width=width,
        depth=depth,
        word_rows=word_rows,
        word_width=word_width,
        character_features=character_features,
        word_dropout=word_dropout,
        language_model_weight=language_model_weight,
    )
    settings = EncoderSettings(static_vectors=static_vectors, lower_case=True, join_sentences=True)
    return build_encoder(
        "fast_encoder", builder, width=width, word_rows=word_rows, settings=settings
    )


@registry.architectures("spacy-nested-boundary.FastEncoder.v1")
def fast_encoder(
    width: int = 256,
    depth: int = 1,
    word_rows: int = 24000,
    word_width: int = 64,
    character_features: int = 96,
    word_dropout: float = 2.0,
    static_vectors: bool = False,
) -> Tok2Vec:
    return fast_encoder_v2(
        width=width,
        depth=depth,
        word_rows=word_rows,
        word_width=word_width,
        character_features=character_features,
        word_dropout=word_dropout,
        static_vectors=static_vectors,
        language_model_weight=0.0,
    )


@registry.architectures("spacy-nested-boundary.ZhengEncoder.v1")
def zheng_encoder(
    width: int = 400,
    word_rows: int = 24000,
    word_width: int = 200,
    character_width: int = 50,
    word_dropout: float = 1.0,
    static_vectors: bool = False,
    mixed_precision: bool = False,
) -> Tok2Vec:
    builder = partial(
        ZhengEncoder,
        width=width,
        word_rows=word_rows,
        word_width=word_width,
        character_width=character_width,
        word_dropout=word_dropout,
        mixed_precision=mixed_precision,
    )
    settings = EncoderSettings(
        static_vectors=static_vectors, lower_case=False, join_sentences=False
    )
    return build_encoder(
        "zheng_encoder", builder, width=width, word_rows=word_rows, settings=settings
    )


@registry.architectures("spacy-nested-boundary.Transformer.v2")
def transformer_v2(
    name: str,
    layers: int = 0,
    frozen_layers: int = 0,
    max_pieces: int = 192,
    mixed_precision: bool = True,
) -> Tok2Vec:
    if min(layers, frozen_layers) < 0 or max_pieces < 1:
        raise ValueError("layers and frozen_layers must be 0 or more, and max_pieces 1 or more.")
    return build_piece_transformer(
        name,
        layers=layers,
        frozen_layers=frozen_layers,
        max_pieces=max_pieces,
        mixed_precision=mixed_precision,
    )


@registry.architectures("spacy-nested-boundary.DefaultHead.v2")
def default_head_v2(
    tok2vec: Tok2Vec,
    hidden_width: int = 160,
    boundary_threshold: float = 0.05,
    candidates_per_token: float = 2.0,
    inner_weight: float = 3.0,
    max_mention_length: int = 160,
    learn_rate_factor: float = 1.0,
    members: int = 1,
) -> MentionModel:
    if members < 1:
        raise ValueError(f"members must be 1 or more, not {members}.")
    builder: Callable[..., Any] = partial(
        ContextHead,
        hidden_width=hidden_width,
        boundary_threshold=boundary_threshold,
        candidates_per_token=candidates_per_token,
        inner_weight=inner_weight,
    )
    if members > 1:
        builder = partial(Ensemble, member=builder, size=members)
        tok2vec = _side_by_side(tok2vec, members, f"members = {members}")
    settings = HeadSettings(default_head_windowing(max_mention_length), batch_tokens=4096)
    return build_model("default_head", tok2vec, builder, settings, learn_rate_factor)


@registry.architectures("spacy-nested-boundary.DefaultHead.v1")
def default_head(
    tok2vec: Tok2Vec,
    hidden_width: int = 160,
    boundary_threshold: float = 0.05,
    candidates_per_token: float = 2.0,
    inner_weight: float = 2.0,
    max_mention_length: int = 160,
    learn_rate_factor: float = 1.0,
) -> MentionModel:
    builder = partial(
        DefaultHead,
        hidden_width=hidden_width,
        boundary_threshold=boundary_threshold,
        candidates_per_token=candidates_per_token,
        inner_weight=inner_weight,
    )
    settings = HeadSettings(default_head_windowing(max_mention_length), batch_tokens=4096)
    return build_model("default_head", tok2vec, builder, settings, learn_rate_factor)


def _side_by_side(tok2vec: Tok2Vec, copies: int, setting: str) -> Tok2Vec:
    """Encoders that share no weights, with their outputs joined."""
    if any("listener" in node.name for node in tok2vec.walk()):
        raise ValueError(f"{setting} trains {copies} encoders, so it cannot use a listener.")
    another = tok2vec.attrs.get("build_another")
    if another is None and any(node.name == "transformer" for node in tok2vec.walk()):
        raise ValueError(
            f"{setting} trains {copies} encoders, and spacy-transformers' cannot be copied. "
            "Use spacy-nested-boundary.Transformer.v1 or .v2."
        )
    joined: Tok2Vec = concatenate(
        tok2vec, *((another or tok2vec.copy)() for _ in range(copies - 1))
    )
    joined.attrs["is_side_by_side"] = True
    return joined


@registry.architectures("spacy-nested-boundary.BoundaryAware.v1")
def boundary_aware(
    tok2vec: Tok2Vec,
    alpha: float = 0.7,
    crf: bool = False,
    multitask: bool = True,
    exhaustive_length: int = 0,
    max_mention_length: int = 160,
    learn_rate_factor: float = 1.0,
) -> MentionModel:
    if not 0.0 < alpha < 1.0:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}.")
    builder: Callable[..., Head]
    if exhaustive_length:
        if crf or not multitask:
            raise ValueError("exhaustive_length leaves no tagger for crf or multitask to change.")
        builder = partial(ExhaustiveHead, max_length=exhaustive_length)
    else:
        builder = partial(BoundaryAwareHead, alpha=alpha, crf=crf, multitask=multitask)
    if not multitask:
        tok2vec = _side_by_side(tok2vec, 2, "multitask = false")
    # A short stride, because each B pairs with every later E in its window.
    windowing = Windowing(stride=max_mention_length, left=0, right=max_mention_length - 1)
    settings = HeadSettings(windowing, batch_tokens=4096)
    return build_model("boundary_aware", tok2vec, builder, settings, learn_rate_factor)


@registry.architectures("spacy-nested-boundary.BoningKnife.v2")
def boningknife_v2(
    tok2vec: Tok2Vec,
    attention_heads: int = 16,
    boundary_width: int = 84,
    span_width: int = 768,
    focus_window: int = 2,
    neighbor_window: int = 128,
    beta: float = 0.5,
    candidate_threshold: float = 0.05,
    candidates_per_token: float = 2.0,
    entity_detection: bool = True,
    start_end_detection: bool = True,
    neighbor_attention: bool = True,
    two_level_attention: bool = True,
    focus_attention: bool = True,
    mention_tagger: bool = True,
    max_mention_length: int = 160,
    learn_rate_factor: float = 1.0,
    mixed_precision: bool = True,
) -> MentionModel:
    return _boningknife(
        tok2vec,
        attention_heads=attention_heads,
        boundary_width=boundary_width,
        span_width=span_width,
        focus_window=focus_window,
        neighbor_window=neighbor_window,
        beta=beta,
        candidate_threshold=candidate_threshold,
        candidates_per_token=candidates_per_token,
        entity_detection=entity_detection,
        start_end_detection=start_end_detection,
        neighbor_attention=neighbor_attention,
        two_level_attention=two_level_attention,
        focus_attention=focus_attention,
        mention_tagger=mention_tagger,
        max_mention_length=max_mention_length,
        learn_rate_factor=learn_rate_factor,
        mixed_precision=mixed_precision,
        literal_equations=False,
    )


@registry.architectures("spacy-nested-boundary.BoningKnife.v1")
def boningknife(
    tok2vec: Tok2Vec,
    attention_heads: int = 16,
    boundary_width: int = 84,
    span_width: int = 768,
    focus_window: int = 2,
    neighbor_window: int = 128,
    beta: float = 0.5,
    candidate_threshold: float = 0.05,
    candidates_per_token: float = 2.0,
    entity_detection: bool = True,
    start_end_detection: bool = True,
    neighbor_attention: bool = True,
    two_level_attention: bool = True,
    focus_attention: bool = True,
    mention_tagger: bool = True,
    max_mention_length: int = 160,
    learn_rate_factor: float = 1.0,
) -> MentionModel:
    return _boningknife(
        tok2vec,
        attention_heads=attention_heads,
        boundary_width=boundary_width,
        span_width=span_width,
        focus_window=focus_window,
        neighbor_window=neighbor_window,
        beta=beta,
        candidate_threshold=candidate_threshold,
        candidates_per_token=candidates_per_token,
        entity_detection=entity_detection,
        start_end_detection=start_end_detection,
        neighbor_attention=neighbor_attention,
        two_level_attention=two_level_attention,
        focus_attention=focus_attention,
        mention_tagger=mention_tagger,
        max_mention_length=max_mention_length,
        learn_rate_factor=learn_rate_factor,
    )


def _boningknife(
    tok2vec: Tok2Vec, *, max_mention_length: int, learn_rate_factor: float, **head: Any
) -> MentionModel:
    windowing = Windowing(stride=80, left=16, right=max_mention_length - 1)
    builder = partial(BoningKnifeHead, settings=BoningKnifeSettings(windowing.size, **head))
    settings = HeadSettings(windowing, batch_tokens=2048)
    return build_model("boningknife", tok2vec, builder, settings, learn_rate_factor)
