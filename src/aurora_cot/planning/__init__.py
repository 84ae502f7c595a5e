"""How a question is to be answered: its type, the recipe, and the plan that they give."""
