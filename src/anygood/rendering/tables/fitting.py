"""What fitting tried: the folds, and the ladder of simpler and richer models."""

from anygood.rendering.elements import IN_WORKBOOK, Element, TextColumn, TextTable, with_notes
from anygood.rendering.numbers import alike, to_places
from anygood.result import Fold, Rung


def folds(every: list[Fold], most: int) -> list[Element]:
    if not (shown := every[:most]):
        return []
    miss, below_one = alike(fold.rmse for fold in every), to_places(0.1)
    columns = [
        TextColumn("Fold", [str(fold.fold) for fold in shown], numeric=False),
        TextColumn("Trained on", [f"{fold.n_train:,}" for fold in shown]),
        TextColumn("Tested on", [f"{fold.n_test:,}" for fold in shown]),
        TextColumn("Train RMSE", [miss(fold.train_rmse) for fold in shown]),
        TextColumn("RMSE", [miss(fold.rmse) for fold in shown]),
        TextColumn("MAE", [miss(fold.mae) for fold in shown]),
        TextColumn("R²", [below_one(fold.r2) for fold in shown]),
    ]
    notes = [f"These are the first {most} of {len(every):,} folds. {IN_WORKBOOK}"] if len(every) > most else []
    return with_notes(TextTable(columns), notes)


def ladder(rungs: list[Rung]) -> list[Element]:
    if not rungs:
        return []
    miss = alike(rung.validation_rmse for rung in rungs)
    columns = [
        TextColumn("Model", [rung.name for rung in rungs], numeric=False),
        TextColumn("Train RMSE", [miss(rung.train_rmse) for rung in rungs]),
        TextColumn("Validation RMSE", [miss(rung.validation_rmse) for rung in rungs]),
        TextColumn("Standard error", [miss(rung.validation_se) for rung in rungs]),
    ]
    return [TextTable(columns)]
