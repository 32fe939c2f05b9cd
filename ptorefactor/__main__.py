from ptorefactor.cli import main

main()
