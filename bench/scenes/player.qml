// A music player's window: a scrolling list of tracks, a turning record, level bars and a shader behind them.
import QtQuick 2.15

Rectangle {
    id: root
    width: 1280; height: 720
    gradient: Gradient {
        GradientStop { position: 0; color: "#1d2340" }
        GradientStop { position: 1; color: "#3c1f3a" }
    }

    property real time
    NumberAnimation on time { from: 0; to: 3600; duration: 3600000 }

    ListView {
        x: 24; y: 24; width: 440; height: 672
        clip: true
        spacing: 6
        model: 400
        contentY: root.time * 90 % 20000
        delegate: Rectangle {
            width: 440; height: 58; radius: 10
            color: index % 2 ? "#28ffffff" : "#14ffffff"
            Rectangle { x: 8; y: 8; width: 42; height: 42; radius: 6; color: Qt.hsla(index % 12 / 12, 0.6, 0.55, 1) }
            Text { x: 64; y: 8; text: "Study number " + (index + 1); color: "white"; font.pixelSize: 19 }
            Text { x: 64; y: 34; text: "The Glow-worm Quartet, 3:" + (10 + index % 50); color: "#b0b4d0"; font.pixelSize: 13 }
        }
    }

    ShaderEffect {
        x: 488; y: 24; width: 768; height: 440
        property real time: root.time
        fragmentShader: "
            varying highp vec2 qt_TexCoord0;
            uniform highp float time;
            uniform lowp float qt_Opacity;
            void main() {
                highp float away = length((qt_TexCoord0 - 0.5) * vec2(1.75, 1.0));
                lowp float ripple = 0.5 + 0.5 * sin(away * 40.0 - time * 4.0);
                gl_FragColor = vec4(0.9, 0.5, 0.2, 1.0) * ripple * (1.0 - smoothstep(0.2, 0.9, away)) * qt_Opacity;
            }"

        Rectangle {
            anchors.centerIn: parent
            width: 300; height: 300; radius: 150
            color: "#101014"; border { width: 4; color: "#50506a" }
            rotation: root.time * 200
            Rectangle { anchors.centerIn: parent; width: 120; height: 120; radius: 60; color: "#e8a317" }
            Text { anchors.centerIn: parent; text: "Side A"; font.pixelSize: 28 }
        }
    }

    Repeater {
        model: 48
        Rectangle {
            x: 488 + 16 * index; y: 696 - height
            width: 12; height: 110 + 95 * Math.sin(root.time * (3 + index % 5) + index / 3)
            radius: 4
            opacity: 0.85
            color: Qt.hsla(index / 96, 0.8, 0.6, 1)
        }
    }
}
