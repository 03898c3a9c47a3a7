"""Long runs: worker processes, a Dask cluster, and the record of what is finished."""
