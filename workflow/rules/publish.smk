rule publish:
    """Archive the run and make it the latest. No result is a rule's output, so a failure cannot delete one."""
    input:
        ENGINE.reports(),
    output:
        touch("published"),
    log:
        "logs/run.publish.log",
    localrule: True
    run:
        ENGINE.run("publish", [PLAN.file], log)
