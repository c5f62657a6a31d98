# From death counts or well results to a report: ingest, baseline, fit, flag, plot, report, then publish.
# Reads the file given with --configfile, or else config.yaml.

from snakemake.utils import min_version

from exceedance.runs.engine import PLAN_VARIABLE, Engine

min_version("9.27")

ENGINE = Engine(workflow)
PLAN = ENGINE.plan


envvars:
    PLAN_VARIABLE,


include: "workflow/rules/common.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/baseline.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/flag.smk"
include: "workflow/rules/plot.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


onstart:
    ENGINE.start()


onsuccess:
    ENGINE.finish()


rule all:
    default_target: True
    input:
        ENGINE.target(),
