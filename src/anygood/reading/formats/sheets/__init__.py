"""What fastexcel does not tell of a sheet: how far its cells reach, which are merged, and whether it is a chart.

fastexcel sets memory aside for the whole rectangle around a sheet's cells, so the reach must be known before it starts.
"""
