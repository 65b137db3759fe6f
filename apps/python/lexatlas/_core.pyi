from enum import Enum
from os import PathLike
from pathlib import Path
from typing import ClassVar, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_Result = TypeVar("_Result")
_Told: TypeAlias = tuple[_Result, list[str]]

__version__: str

class Error(ValueError): ...

class RunSettings:
    device: str
    threads: int
    seed: int
    encoder: str

class TermSettings:
    ngrams: tuple[int, int] | None
    char_ngrams: tuple[int, int] | None
    min_df: float | None
    max_df: float | None
    max_features: int
    stop_words: list[str]
    more_stop_words: list[str]
    languages: list[str]
    stem: bool | None
    strip_quotes: bool
    sublinear: bool
    smooth_idf: bool
    norm: str

class MeaningSettings:
    encode: bool
    encoder: str
    prefix: str | None

class NamedClass:
    label: str
    description: str

class ModelSettings:
    solver: str
    regression: bool
    kernel: str
    cost: float | None
    gamma: float | None
    degree: int
    coef0: float
    epsilon: float
    tolerance: float | None
    loss: str
    method: str
    class_weights: dict[str, float]
    balanced: bool
    probability: bool
    search: bool
    scale: str
    terms: TermSettings
    meaning: MeaningSettings
    feature_fields: list[str]
    unlabelled: bool
    classes: list[NamedClass]
    with_text: bool
    costs: list[float]
    gammas: list[float]
    folds: int | None
    group_field: str
    time_field: str
    find_suspects: bool

class MapSettings:
    clusters: int
    columns: int
    rows: int
    grid: str
    epochs: int
    cohesion: float
    distance: str
    scale: str
    with_text: bool
    period: str
    feature_fields: list[str]
    terms: TermSettings
    meaning: MeaningSettings
    keep_footers: bool

class UpdateSettings:
    period: str
    with_text: bool

class SimilarSettings:
    top: int
    terms: TermSettings
    meaning: MeaningSettings

class DuplicateSettings:
    min_similarity: float | None
    exact: bool
    terms: TermSettings
    meaning: MeaningSettings

class SuggestSettings:
    count: int
    terms: TermSettings
    meaning: MeaningSettings

class KernelSvmSettings:
    type: str
    kernel: str
    degree: int
    gamma: float
    coef0: float
    cost: float
    nu: float
    epsilon: float
    tolerance: float
    max_iterations: int
    probability: bool
    processes: int
    least_cache: int

class LinearSvmSettings:
    method: str
    squared: bool
    cost: float
    class_weights: list[float]
    epsilon: float
    constant: float
    tolerance: float
    max_iterations: int

class Outcomes:
    class_count: int
    classes: NDArray[np.uint32]
    values: NDArray[np.float64]

class Vectors:
    width: int
    offsets: NDArray[np.uint64]
    columns: NDArray[np.uint32]
    values: NDArray[np.float32]

class KernelSvm:
    support: NDArray[np.uint32]
    class_starts: NDArray[np.uint32]
    coefficients: NDArray[np.float64]
    biases: NDArray[np.float64]
    slopes: NDArray[np.float64]
    offsets: NDArray[np.float64]
    iterations: NDArray[np.uint64]
    converged: bool
    @staticmethod
    def fit(
        documents: Documents, outcomes: Outcomes, settings: KernelSvmSettings, run: RunSettings, /
    ) -> _Told[KernelSvm]: ...
    def decisions(
        self, support: Documents, rows: Documents, settings: KernelSvmSettings, run: RunSettings, /
    ) -> _Told[NDArray[np.float64]]: ...
    def probabilities(
        self, decisions: NDArray[np.float64], run: RunSettings, /
    ) -> _Told[NDArray[np.float64]]: ...

class LinearSvm:
    weights: NDArray[np.float64]
    iterations: int
    @staticmethod
    def fit(
        documents: Documents, outcomes: Outcomes, settings: LinearSvmSettings, run: RunSettings, /
    ) -> _Told[LinearSvm]: ...

class FileSettings:
    format: str
    id_field: str
    keep_fields: list[str]
    label_separator: str
    labels_file: Path
    where: list[tuple[str, str]]
    sample: int
    header: bool
    delimiter: str
    quote: str
    escapes: bool
    sheet: str
    decimal: str
    encoding: str
    skip_bad: bool

class ArrowTexts:
    @staticmethod
    def of(column: object, /) -> ArrowTexts | None: ...

class Field:
    name: str
    values: list[str]

class Documents:
    texts: list[str]
    vectors: Vectors
    fields: list[Field]
    files: list[Path]
    text_fields: list[str]
    label_field: str
    weight_field: str
    time_field: str
    reading: FileSettings
    labels: list[list[str]]
    weights: list[float]
    times: list[str]
    def add_field(self, name: str, values: list[str], /) -> None: ...
    def size(self) -> int: ...
    def set_embeddings(self, width: int, values: NDArray[np.float32], /) -> None: ...
    @staticmethod
    def of_column(column: ArrowTexts, /) -> Documents: ...
    @staticmethod
    def of_texts(texts: list[bytes], /) -> Documents: ...
    @staticmethod
    def of_dense(width: int, values: NDArray[np.float32], /) -> Documents: ...
    @staticmethod
    def of_vectors(
        width: int,
        offsets: NDArray[np.uint64],
        columns: NDArray[np.uint32],
        values: NDArray[np.float32],
        /,
    ) -> Documents: ...

class Answers:
    classes: list[list[int]]
    scores: NDArray[np.float64]

class CheckedAnswers:
    answers: Answers
    rejected: list[bool]

class Places:
    clusters: NDArray[np.int32]
    units: NDArray[np.int32]
    fits: NDArray[np.float32]
    leaves: NDArray[np.int32]

class MapExample:
    document: int
    id: str
    text: str

class MapTopic:
    parent: int
    label: str
    name: str
    split: bool
    size: int
    terms: list[str]
    mixed: bool
    examples: list[MapExample]

class Ranking:
    offsets: NDArray[np.uint64]
    documents: NDArray[np.uint32]
    scores: NDArray[np.float32]

class Word:
    word: str
    weight: float

class Example:
    id: str
    label: str
    text: str
    similarity: float
    guessed: bool

class Explanation:
    words: list[Word]
    examples: list[Example]

class Encoded:
    values: NDArray[np.float32]

class SentenceEncoder:
    @staticmethod
    def choose(
        documents: Documents, settings: MeaningSettings, run: RunSettings, /
    ) -> _Told[SentenceEncoder]: ...
    def encode(self, documents: Documents, run: RunSettings, /) -> _Told[Encoded]: ...
    def name(self) -> str: ...
    def width(self) -> int: ...

def similar(
    documents: Documents, queries: Documents, settings: SimilarSettings, run: RunSettings, /
) -> _Told[Ranking]: ...
def neighbours(
    documents: Documents, settings: SimilarSettings, run: RunSettings, /
) -> _Told[Ranking]: ...
def duplicates(
    documents: Documents, settings: DuplicateSettings, run: RunSettings, /
) -> _Told[list[list[int]]]: ...
def suggest(
    documents: Documents, settings: SuggestSettings, run: RunSettings, /
) -> _Told[list[int]]: ...

class FileContents:
    ids: list[str]
    documents: Documents

class SuspectLabel:
    document: int
    id: str
    label: str
    label_score: float
    suggested: str
    suggested_score: float
    text: str

class TrainingReport:
    summary: str
    suspects: list[SuspectLabel]
    search: str
    search_picture: str

class EvaluationSettings:
    precisions: list[float]
    reject: float | None

class WrongAnswer:
    id: str
    labels: list[str]
    predicted: str
    score: float
    text: str

class EvaluationReport:
    def text(self) -> str: ...
    def json(self) -> str: ...
    def mistakes(self) -> list[WrongAnswer]: ...
    def write_page(self, path: str | PathLike[str], /) -> None: ...

class TimeSeries:
    values: list[float]
    name: str
    file: Path
    column: str
    time_column: str
    reading: FileSettings

class ForecastSettings:
    horizon: int | None
    backtest: float | None

class ForecastReport:
    json: str
    summary: list[str]
    plot: str

def read_documents(files: Documents, run: RunSettings, /) -> _Told[FileContents]: ...
def forecast(
    series: TimeSeries, settings: ForecastSettings, run: RunSettings, /
) -> _Told[ForecastReport]: ...
def describe_devices() -> str: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...

class _Stored:
    @classmethod
    def load(cls, path: str | PathLike[str], /) -> Self: ...
    def save(self, path: str | PathLike[str], /) -> None: ...

class Tfidf(_Stored):
    @staticmethod
    def fit(
        documents: Documents, settings: TermSettings, run: RunSettings, /
    ) -> _Told[tuple[Tfidf, Vectors]]: ...
    def transform(self, documents: Documents, run: RunSettings, /) -> _Told[Vectors]: ...
    def terms(self) -> list[str]: ...
    def idf(self) -> list[float]: ...

class Model(_Stored):
    @staticmethod
    def train(
        documents: Documents, settings: ModelSettings, run: RunSettings, /
    ) -> _Told[Model]: ...
    def predict(self, documents: Documents, run: RunSettings, /) -> _Told[Answers]: ...
    def predict_or_reject(
        self, documents: Documents, rate: float, run: RunSettings, /
    ) -> _Told[CheckedAnswers]: ...
    def explain(self, documents: Documents, run: RunSettings, /) -> _Told[list[Explanation]]: ...
    def evaluate(
        self, documents: Documents, settings: EvaluationSettings, run: RunSettings, /
    ) -> _Told[EvaluationReport]: ...
    def strongest_terms(self, count: int, /) -> list[list[Word]]: ...
    def report(self) -> TrainingReport: ...
    def classes(self) -> list[str]: ...
    def feature_fields(self) -> list[str]: ...
    def is_calibrated(self) -> bool: ...
    def is_multi_label(self) -> bool: ...
    def describe(self) -> str: ...

class GramUnit(Enum):
    word = 0
    char = 1
    char_wb = 2

class GramSettings:
    opens: ClassVar[int]
    continues: ClassVar[int]
    word: ClassVar[int]
    blank: ClassVar[int]
    unit: GramUnit
    ngrams: tuple[int, int]
    lengths: tuple[int, int]
    starts_at_edge: bool
    ends_at_edge: bool

class TermNumbers:
    values: NDArray[np.uint32]

class TermTally:
    def __init__(
        self, settings: GramSettings, kinds: NDArray[np.uint8], stop_words: list[str], /
    ) -> None: ...
    def add(self, texts: list[str], run: RunSettings, /) -> _Told[int]: ...
    def size(self) -> int: ...
    def terms(self, numbers: NDArray[np.uint32], run: RunSettings, /) -> list[str]: ...
    def frequencies(self, run: RunSettings, /) -> _Told[TermNumbers]: ...
    def sorted(self, numbers: NDArray[np.uint32], run: RunSettings, /) -> _Told[TermNumbers]: ...
    def take(
        self, columns: NDArray[np.uint32], width: int, run: RunSettings, /
    ) -> _Told[Vectors]: ...

class MapChange:
    cluster: int
    label: str
    change: str
    status: str
    previous_size: int
    size: int
    came: int
    expected: float
    left: int
    examples: list[int]

class MapEpisode:
    rank: int
    stands_out: bool
    period: str
    size: int
    share: float
    share_otherwise: float

class MapTrend:
    cluster: int
    label: str
    trend: str
    growth: MapEpisode
    burst: MapEpisode
    sizes: list[int]

class MapPeriod:
    start: str
    incomplete: bool

class DocumentMap(_Stored):
    @staticmethod
    def build(
        documents: Documents, settings: MapSettings, run: RunSettings, /
    ) -> _Told[DocumentMap]: ...
    def write_folder(self, folder: str | PathLike[str], /) -> None: ...
    def place(self, documents: Documents, run: RunSettings, /) -> _Told[Places]: ...
    def update(
        self, documents: Documents, settings: UpdateSettings, run: RunSettings, /
    ) -> _Told[DocumentMap]: ...
    def changes(self) -> list[MapChange]: ...
    def trends(self) -> list[MapTrend]: ...
    def periods(self) -> list[MapPeriod]: ...
    def places(self) -> Places: ...
    def names(self) -> list[str]: ...
    def feature_fields(self) -> list[str]: ...
    def columns(self) -> int: ...
    def rows(self) -> int: ...
    def renamed(self, names: str | PathLike[str], /) -> DocumentMap: ...
    def with_names(self, names: list[str], /) -> DocumentMap: ...
    def ids(self) -> list[str]: ...
    def levels(self) -> list[list[MapTopic]]: ...
    def cluster_level(self) -> int: ...
    def leaf_topics(self, level: int | None, /) -> list[int]: ...
    def leaf_names(self, level: int | None, /) -> list[str]: ...
    def codebook(self) -> Vectors: ...
    def umatrix(self) -> list[float]: ...
