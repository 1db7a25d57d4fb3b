"""The Maven and Gradle projects. They build offline, from Debian's packages."""


def java_test(package, first, second, has_cases=False):
    cases = """
            @Parameterized.Parameters public static Object[] prices() { return new Object[] {1}; }
            @Parameterized.Parameter public int price;
    """
    return f"""
        package {package};

        import java.io.*;
        import org.junit.*;
        import org.junit.runners.Parameterized;

        {"@org.junit.runner.RunWith(Parameterized.class)" * has_cases}
        public class CartTest {{
            {cases * has_cases}
            static boolean mark(String word) throws IOException {{
                try (Writer file = new FileWriter(System.getenv("RAN"), true)) {{ file.write(word + "\\n"); }}
                return !word.equals("target");
            }}

            @Test public void total() throws IOException {{ Assert.assertTrue(mark("{first}")); }}
            @Test public void totalAgain() throws IOException {{ Assert.assertTrue(mark("{second}")); }}
        }}
    """


def pom(name, more):
    return f"""
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>shop</groupId><artifactId>{name}</artifactId><version>1</version>{more}
          <properties>
            <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
            <forkCount>0</forkCount>
          </properties>
          <dependencies>
            <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
          </dependencies>
        </project>
    """


def wrapper(program):
    return f'#!/bin/sh\nexec {program} "$@"\n'


JAVA_MODULE = {
    "cart/src/test/java/shop/CartTest.java": java_test("shop", "target", "prefix"),
    "cart/src/test/java/old/CartTest.java": java_test("old", "namesake", "elsewhere"),
}
JAVA_CASES = {"src/test/java/shop/CartTest.java": java_test("shop", "target", "prefix", has_cases=True)}
DEBIAN_MAVEN = {".mvn/maven.config": "--offline --batch-mode --settings /etc/maven/settings-debian.xml\n"}
MAVEN = {
    **DEBIAN_MAVEN,
    **JAVA_MODULE,
    "pom.xml": pom("shop", "<packaging>pom</packaging><modules><module>cart</module></modules>"),
    "cart/pom.xml": pom("cart", ""),
}
MAVEN_CASES = {**DEBIAN_MAVEN, **JAVA_CASES, "pom.xml": pom("cart", ""), "mvnw": wrapper("mvn")}
GRADLE_BUILD = """
    apply plugin: 'java'
    dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
"""
GRADLE = {
    **JAVA_MODULE,
    "gradlew": wrapper("gradle"),
    "settings.gradle": "include 'cart'\n",
    "cart/build.gradle": GRADLE_BUILD,
}
GRADLE_CASES = {**JAVA_CASES, "build.gradle": GRADLE_BUILD}
