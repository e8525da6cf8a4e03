from chamfer_eval.cli import main

main()
