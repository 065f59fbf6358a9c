from anygood.measures.quantiles import quantile
from anygood.metrics.catalogue import METRICS

__all__ = ["METRICS", "quantile"]
