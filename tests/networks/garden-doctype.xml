<?xml version="1.0" encoding="US-ASCII"?>
<!-- In the manner of JavaBayes and Weka, with more of what XML allows. -->
<!DOCTYPE BIF [
	<!ELEMENT BIF ( NETWORK )*>
	      <!ATTLIST BIF VERSION CDATA #REQUIRED>
	<!ELEMENT NETWORK ( NAME, ( PROPERTY | VARIABLE | DEFINITION )* )>
	<!ELEMENT NAME (#PCDATA)>
	<!ELEMENT VARIABLE ( NAME, ( OUTCOME |  PROPERTY )* ) >
	      <!ATTLIST VARIABLE TYPE (nature|decision|utility) "nature">
	<!-- <!ENTITY half "0.9"> isn't declared -->
	<!ENTITY half "0.5">
	<!ENTITY even '&half; &#48;.5'>
]>
<BIF VERSION="0.3">
<NETWORK>
<NAME>Garden &amp; lawn</NAME>
<PROPERTY>made <b>up</b></PROPERTY>
<DEFINITION><FOR>sprinkler</FOR><TABLE>0.25, 0.75</TABLE></DEFINITION>
<VARIABLE TYPE="nature">
	<NAME> season </NAME>
	<OUTCOME>spr&#105;ng</OUTCOME>
	<OUTCOME><![CDATA[summer]]></OUTCOME>
	<OUTCOME>au<!-- or fall -->tumn</OUTCOME>
	<PROPERTY>position = (73, 165)</PROPERTY>
</VARIABLE>
<VARIABLE><NAME>rain</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME><PROPERTY/></VARIABLE>
<variable type='chance'><name>sprinkler</name><outcome>on</outcome><outcome>off</outcome></variable>
<VARIABLE TYPE="nature">
	<NAME>lawn</NAME>
	<OUTCOME>dry</OUTCOME>
	<OUTCOME>damp</OUTCOME>
	<OUTCOME>100_mm</OUTCOME>
</VARIABLE>
<DEFINITION>
	<FOR>season</FOR>
	<TABLE>&half; 0.375 0.125 </TABLE>
</DEFINITION>
<DEFINITION>
	<FOR>rain</FOR>
	<GIVEN>season</GIVEN>
	<TABLE>
		&even; <!-- spring -->
		1.25E-1 0.875 <!-- summer -->
		0.75 0.25
	</TABLE>
</DEFINITION>
<DEFINITION>
	<FOR>lawn</FOR>
	<GIVEN>sprinkler</GIVEN>
	<GIVEN>season</GIVEN>
	<GIVEN>rain</GIVEN>
	<TABLE>0 0.25 0.75 0.125 0.5 0.375 0.0625 0.4375 0.5 0.25 0.625 0.125 0 0 1 0.0625 0.625 0.3125
	0.125 0.625 0.25 0.75 0.25 0 0.375 0.5 0.125 1 0 0 0.0625 0.375 0.5625 0.5 0.4375 0.0625</TABLE>
</DEFINITION>
</NETWORK>
</BIF>
