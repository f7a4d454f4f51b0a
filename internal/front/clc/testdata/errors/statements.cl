int f(int x) {
	x = (1 + ; /* ERROR "expected expression" */
	x = 1 /* ERROR "expected ';'" */
	if (x { /* ERROR "expected ')'" */ x++; } else { x--; }
	for (int i = ; /* ERROR "expected expression" */ i < 3; i++) { x++; }
	break /* ERROR "not in a loop" */ ;
	switch (x) { case 1: case 1 /* ERROR "duplicate case" */ : case x /* ERROR "not an integer constant" */ :; }
	goto nowhere /* ERROR "undeclared label" */ ;
	goto in /* ERROR "into a statement expression" */ ;
	x = ({ in: 1; });
	x = 09 /* ERROR "invalid digit" */ + 1.5q /* ERROR "invalid floating" */ ;
	return /* ERROR "should return a value" */ ;
}
} /* ERROR "extraneous closing brace" */
