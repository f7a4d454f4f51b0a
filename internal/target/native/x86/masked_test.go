package x86

var maskedRows = []row{
	{vptestm, "|vptestmd rK vF mF"}, {vptestm | wide, "|vptestmq rK vF mF"}, {vptestnm, "|vptestnmd rK vF mF"}, {vptestnm | wide, "|vptestnmq rK vF mF"},
}
