rule copy_input:
    """Jobs read a copy, so that a file saved again mid-run cannot leave results under the wrong key.

    The file itself is no input: its hash says whether it has changed, and its time may be wrong.
    """
    output:
        f"{WORK}/inputs/{{key}}",
    log:
        f"{WORK}/logs/run.copy_input.{{key}}.log",
    localrule: True
    run:
        engine.copy_input(PLAN.sources[wildcards.key], output[0])


rule settings:
    """Write one analysis's settings in full, and remove what was made under other ones."""
    output:
        f"{STEPS}/settings.{{key}}.yaml",
    log:
        f"{LOGS}.settings.{{key}}.log",
    localrule: True
    params:
        settings=lambda wildcards: PLAN.config_of(wildcards.analysis),
    run:
        engine.write_settings(params.settings, output[0])


rule whole_config:
    """Write the config in full, and remove the reports of another one."""
    output:
        f"{WORK}/steps/config.{PLAN.report_key}.yaml",
    log:
        f"{WORK}/logs/run.whole_config.log",
    localrule: True
    params:
        config=lambda wildcards: PLAN.resolved,
    run:
        engine.write_whole_config(params.config, output[0])
