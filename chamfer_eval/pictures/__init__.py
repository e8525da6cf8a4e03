"""Where the error is: coloured clouds, figures, web pages and a viewer. Nothing here loads unless it is asked for."""
