"""The words that name actual values and predictions. They help to find a header or a sheet, and then the roles."""

from anygood.reading.names import words

ACTUAL = {"actual", "actuals", "true", "truth", "observed", "obs", "measured", "ytrue", "ytest", "groundtruth"}
ACTUAL |= {"reel", "reelle", "observe", "ist", "istwert", "tatsachlich", "observado", "факт", "实际", "実績"}
ACTUAL |= {"实际值", "真实值", "观测值", "實際值", "真實值", "実績値", "実測値"}
# These name the actual values only when they are the whole name.
ACTUAL_ALONE = {"y", "y test", "test y", "y val", "y valid", "y real", "label", "labels", "target", "targets"}
ACTUAL_ALONE |= {"real", "gt", "response", "outcome", "observation"}
PREDICTED = {"pred", "preds", "predict", "predicted", "prediction", "predictions", "ypred", "yhat", "hat"}
PREDICTED |= {"forecast", "forecasts", "forecasted", "fcst", "fitted", "prevu", "prevue", "prevision", "predit"}
PREDICTED |= {"prognose", "vorhersage", "prediccion", "previsto", "previsao", "прогноз", "预测", "予測"}
PREDICTED |= {"预测值", "預測值", "予測値"}

LABELLING = {"id", "ids", "uid", "uuid", "unique", "key", "code", "no", "nr", "num", "number", "name", "index", "row"}
PERIODS = {name: name for name in ("year", "quarter", "month", "week", "day", "hour", "minute")} | {"hr": "hour"}


def says_role(name: str) -> bool:
    return says_actual(name) or says_predicted(name)


def says_predicted(name: str) -> bool:
    return not PREDICTED.isdisjoint(words(name))


def says_actual(name: str) -> bool:
    parts = words(name)
    return " ".join(parts) in ACTUAL_ALONE or (not ACTUAL.isdisjoint(parts) and not says_predicted(name))


def thing_of(name: str, otherwise: str = "series") -> str:
    """Say what a column of labels names: a `store_id` names a store, and a `unique_id` does not say."""
    kept = [word for word in words(name) if word not in LABELLING]
    return otherwise if not kept else name if len(words(name)) == 1 else " ".join(kept)


def period_of(name: str) -> str:
    """Say what a time column of plain numbers counts."""
    return next((PERIODS[word] for word in words(name) if word in PERIODS), "period")
