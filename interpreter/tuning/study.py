"""The file that keeps a search, in Optuna's SQLite storage.

A trial is written when it has ended, in one transaction. So a kill leaves none half done.
"""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import optuna
from optuna.exceptions import StorageInternalError
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from interpreter.tuning.sampling import as_optuna_trial, from_optuna_trial
from interpreter.tuning.space import Space
from interpreter.tuning.trials import Status, Trial
from payload_ir import DiagnosticError

STUDY_NAME = "transform-opt"


class StudyFile:
    """Only one search at a time may have it open. Raises DiagnosticError."""

    def __init__(self, path: str, identity: Mapping[str, str], space: Space, cleanup: ExitStack) -> None:
        self._path, self._space = path, space
        with self._explaining_errors():
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            storage = optuna.storages.RDBStorage(
                URL.create("sqlite", database=os.path.abspath(path)).render_as_string()
            )
            cleanup.callback(storage.engine.dispose)
            self._study = optuna.create_study(storage=storage, study_name=STUDY_NAME, load_if_exists=True)
            stored = self._study.trials
            if stored:
                self._check_identity(identity)
            else:
                self._study.set_user_attr("identity", dict(identity))
        self._overruled: list[dict[str, Any]] = self._study.user_attrs.get("overruled", [])
        self.earlier = [self._as_it_stands(from_optuna_trial(it)) for it in stored if "status" in it.user_attrs]

    def _as_it_stands(self, trial: Trial) -> Trial:
        later = (Trial(**{**it, "status": Status(it["status"])}) for it in self._overruled)
        return next((failed for failed in later if failed.knobs == trial.knobs), trial)

    def _check_identity(self, identity: Mapping[str, str]) -> None:
        stored = self._study.user_attrs.get("identity", {})
        if changed := [f"another {part}" for part, value in identity.items() if stored.get(part) != value]:
            raise DiagnosticError(
                f"the study '{self._path}' was made with {' and '.join(changed)}, so its trials do not hold here"
            ).advise("name another file, or delete this one to start over")

    def add(self, trial: Trial) -> None:
        with self._explaining_errors():
            self._study.add_trial(as_optuna_trial(trial, self._space))

    def overrule(self, failed: Trial) -> None:
        """Optuna lets no finished trial change, so a leader that fails later is noted on the study."""
        self._overruled.append(failed._asdict())
        with self._explaining_errors():
            self._study.set_user_attr("overruled", self._overruled)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except BlockingIOError:
            raise DiagnosticError(f"the study '{self._path}' is in use by another search") from None
        except (OSError, SQLAlchemyError, StorageInternalError) as error:
            cause = error.strerror if isinstance(error, OSError) else error.__cause__ or error
            raise DiagnosticError(f"cannot use '{self._path}' as a study: {str(cause).splitlines()[0]}") from None
