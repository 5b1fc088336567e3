from urlrift.cli.main import main

main()
