"""Pool files: solved questions of one type, shipped, declared by a type, or added by the user."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.storage.home import folder, home, write_whole

SHIPPED = Path(__file__).parent / "pools"


class PoolEntry(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    question: str = Field(min_length=1)
    answer: str = Field(min_length=1)
    rationale: str = ""
    """Without the closing "The answer is" sentence. Empty, only a model can supply one."""


class Pool(BaseModel):
    version: Literal[1] = 1
    origin: str
    """Who wrote the entries, such as "model-written"."""
    entries: list[PoolEntry]


def read_pool(path: Path) -> Pool:
    try:
        return Pool.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the pool {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise InputError(f"The pool {path} is not UTF-8 text; save it as that.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(
            f"{path} is not a pool that this release reads ({place}: {first['msg']}); "
            "`aurora demos import` makes one from a table."
        ) from error


def added_pool_files(type_name: str) -> list[Path]:
    return sorted((home() / "pools" / type_name).glob("*.json"))


def write_added_pool(type_name: str, name: str, pool: Pool) -> Path:
    path = folder("pools", type_name) / f"{name}.json"
    write_whole(path, pool.model_dump_json(indent=1))
    return path


def pool_files(kind: QuestionType) -> list[Path]:
    """The type's own pool, or else the shipped one of its name, and then the user's additions."""
    shipped = SHIPPED / f"{kind.name}.json"
    first = [kind.pool] if kind.pool else [shipped] if shipped.exists() else []
    return first + added_pool_files(kind.name)


def load_entries(kind: QuestionType) -> list[PoolEntry]:
    """Every entry of the type's pools. Of two with one question, the later stands."""
    entries = (entry for path in pool_files(kind) for entry in read_pool(path).entries)
    return list({entry.question: entry for entry in entries}.values())
