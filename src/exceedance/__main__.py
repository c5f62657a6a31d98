from exceedance.cli import main

main()
